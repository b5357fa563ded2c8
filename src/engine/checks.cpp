#include "engine/checks.hpp"

#include <optional>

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

}  // namespace

void check_kinds(const Layout& layout, const NamedMeasure& named) {
  for (size_t i = 0; i < layout.inputs().size(); ++i) {
    const Kind kind = layout.inputs()[i]->kind();
    if (named.accepts(kind)) continue;
    refuse(named.name, " needs samples × features, but ", layout.name(i), " is a precomputed ",
           kind == Kind::rdm ? "RDM" : "kernel");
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
    if (labels == 0 || labels == inputs[i]->rows()) continue;
    refuse("groups needs a label for each row, but has ", labels, " while ", layout.name(i),
           " has ", inputs[i]->rows(), " rows");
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
