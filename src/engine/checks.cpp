#include "engine/checks.hpp"

#include <optional>

#include "representation/prep.hpp"
#include "representation/validation.hpp"

namespace similis {
namespace {

/// The input of the pair whose columns are as many as the other's rows, if there is one.
std::optional<size_t> find_transposed(const std::vector<CachedMatrixPtr>& inputs, size_t x,
                                      size_t y) {
  if (inputs[y]->columns() == inputs[x]->rows()) return y;
  if (inputs[x]->columns() == inputs[y]->rows()) return x;
  return std::nullopt;
}

/// The place in a pair does not tell the side, since `reverse` swaps the two.
ErrorKind transposed_kind(const Layout& layout, size_t input) {
  const bool is_row = std::ranges::any_of(layout.rows(), [&](const Layer& layer) {
    return layer.representation.input() == layout.inputs()[input];
  });
  return is_row ? ErrorKind::rows_transposed : ErrorKind::columns_transposed;
}

[[noreturn]] void refuse_precomputed(const NamedMeasure& named, const std::string& name,
                                     Kind kind) {
  refuse(named.name, " needs samples × features, but ", name, " is a precomputed ",
         kind == Kind::rdm ? "RDM" : "kernel");
}

const char* spell_design(RowDesign design) {
  if (design == RowDesign::repeats) return "stimuli × repeats × units";
  return design == RowDesign::time ? "trials × time × units" : "samples × features";
}

void check_design(const Layout& layout, size_t input, const NamedMeasure& named) {
  const RowDesign given = layout.inputs()[input]->design();
  const RowDesign needed = named.measure->design();
  if (given != needed && (given != RowDesign::samples || needed != RowDesign::time)) {
    refuse(named.name, " needs ", spell_design(needed),
           needed == RowDesign::repeats ? ", or rows that each have a stimulus" : "", ", but ",
           layout.name(input), " is ", spell_design(given));
  }
  if (given != RowDesign::samples && transposes(named.prep))
    refuse(named.name, " cannot transpose ", layout.name(input), ", which is ",
           spell_design(given));
}

}  // namespace

void check_kinds(const Layout& layout, const NamedMeasure& named) {
  for (size_t i = 0; i < layout.inputs().size(); ++i) {
    const Kind kind = layout.inputs()[i]->kind();
    if (!named.accepts(kind)) refuse_precomputed(named, layout.name(i), kind);
    check_design(layout, i, named);
  }
}

void check_entries(const Layout& layout, const Context& context) {
  const std::vector<CachedMatrixPtr>& inputs = layout.inputs();
  std::vector<std::shared_ptr<const Fault>> faults(inputs.size());
  context.for_each(inputs.size(),
                   [&](size_t i, size_t) { faults[i] = inputs[i]->get(FindFault{}, context); });
  const size_t labels = context.options().groups.size();
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (!faults[i]->empty()) refuse_as(faults[i]->kind, layout.name(i), " ", faults[i]->text);
    if (labels == 0 || labels == inputs[i]->sample_count()) continue;
    refuse("groups needs a label for each ",
           inputs[i]->design() == RowDesign::samples ? "row" : "sample", ", but has ", labels,
           " while ", layout.name(i), " has ", inputs[i]->sample_count(), " ",
           inputs[i]->sample_noun());
  }
}

void check_controls(const Layout& layout, const Measures& measures, const Context& context) {
  const std::vector<Layer>& controls = context.options().controls;
  if (!controls.empty() && std::ranges::none_of(measures, &NamedMeasure::needs_controls)) {
    std::vector<std::string> readers;
    for (const Family& family : family_table()) {
      if (find_measure(family.declaration.examples.front())->needs_controls())
        readers.push_back(family.declaration.form.word);
    }
    refuse("there are controls, but ", measures.size() == 1 ? measures[0]->name : "every measure",
           " would ignore them; they are for ", join(readers, " and "));
  }
  for (const auto& [label, representation] : controls) {
    const CachedMatrix& control = *representation.input();
    const std::string name = concat("control '", label, "'");
    if (const auto fault = control.get(FindFault{}, context); !fault->empty())
      refuse_as(fault->kind, name, " ", fault->text);
    for (const MeasurePtr& named : measures) {
      if (!named->needs_controls()) continue;
      if (!named->accepts(control.kind())) refuse_precomputed(*named, name, control.kind());
      const auto size = transposes(named->prep) ? &CachedMatrix::columns : &CachedMatrix::rows;
      if (const size_t rows = (*layout.inputs().front().*size)(); (control.*size)() != rows) {
        refuse("a control needs the same samples as the inputs, but ", name, " has ",
               (control.*size)(), " and ", layout.name(0), " has ", rows);
      }
    }
  }
}

void check_rows(const std::vector<CachedMatrixPtr>& inputs, const NamedMeasure& named,
                const Layout& layout) {
  if (!named.measure->pairs_rows()) return;
  const size_t width = layout.columns().size();
  for (size_t cell = 0; cell < layout.rows().size() * width; ++cell) {
    size_t x = layout.input_of_row(cell / width);
    size_t y = layout.input_of_column(cell % width);
    if (named.reverse) std::swap(x, y);
    if (inputs[x]->design() != RowDesign::samples) {
      if (inputs[x]->sample_count() == inputs[y]->sample_count()) continue;
      refuse(named.parsed.form().word, " pairs ", inputs[x]->sample_noun(),
             ", so the inputs need the same number of them, but ", layout.name(x), " has ",
             inputs[x]->sample_count(), " and ", layout.name(y), " has ",
             inputs[y]->sample_count());
    }
    // If only `prep` made the row counts differ, that cell is undefined and the others stand.
    if (inputs[x]->rows() == inputs[y]->rows() ||
        layout.inputs()[x]->rows() == layout.inputs()[y]->rows()) {
      continue;
    }
    const auto shape = [&](size_t i) {
      return concat(layout.name(i), " is ", inputs[i]->rows(), " × ", inputs[i]->columns());
    };
    const std::optional<size_t> turned = find_transposed(inputs, x, y);
    refuse_as(turned ? transposed_kind(layout, *turned) : ErrorKind::other,
              named.is_function() ? named.name : named.parsed.form().word,
              " pairs rows, so the inputs need the same number of them, but ",
              named.prep.empty() ? "" : "after prep ", shape(x), " and ", shape(y),
              !turned ? ""
                      : concat("; if the samples of ", layout.name(*turned),
                               " are its columns, transpose it"));
  }
}

}  // namespace similis
