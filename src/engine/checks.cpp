#include "engine/checks.hpp"

#include "representation/validation.hpp"

namespace similis {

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
  std::vector<std::shared_ptr<const std::string>> faults(inputs.size());
  context.for_each(inputs.size(),
                   [&](size_t i, size_t) { faults[i] = inputs[i]->get(FindFault{}, context); });
  const size_t labels = context.options().groups.size();
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (!faults[i]->empty()) refuse(layout.name(i), " ", *faults[i]);
    if (labels == 0 || labels == inputs[i]->rows()) continue;
    refuse("groups needs a label for each row, but has ", labels, " while ", layout.name(i),
           " has ", inputs[i]->rows(), " rows");
  }
}

void check_rows(const Grid& grid, const NamedMeasure& named, const Layout& layout) {
  if (!named.measure->pairs_rows()) return;
  for (const auto [x, y] : grid.pairs) {
    // Widths that a transposition has turned into row counts leave only their cell undefined.
    if (grid.inputs[x]->rows() == grid.inputs[y]->rows() ||
        layout.inputs()[x]->rows() == layout.inputs()[y]->rows()) {
      continue;
    }
    const auto shape = [&](size_t i) {
      return concat(layout.name(i), " is ", grid.inputs[i]->rows(), " × ",
                    grid.inputs[i]->columns());
    };
    const int turned = grid.inputs[y]->columns() == grid.inputs[x]->rows()   ? 2
                       : grid.inputs[x]->columns() == grid.inputs[y]->rows() ? 1
                                                                             : 0;
    refuse(named.is_function() ? named.name : named.settings.form().word,
           " pairs rows, so the inputs need the same number of them, but ",
           named.prep.empty() ? "" : "after prep ", shape(x), " and ", shape(y),
           turned == 0 ? ""
                       : concat("; if the samples of ", layout.name(turned == 1 ? x : y),
                                " are its columns, transpose it"));
  }
}

}  // namespace similis
