// The numbers behind figures: further kinds of map, and corrected p-values.
#include "bindings.hpp"

namespace similis::python {

void bind_plots(nb::module_& module) {
  module.def(
      "embed_weighted",
      [](const Matrix& distances, const Matrix& weights, size_t dimensions) {
        return released({}, [&](const Options& polling) {
          return embed_weighted(view_of(distances), view_of(weights), dimensions, polling);
        });
      },
      "distances"_a, "weights"_a, "dimensions"_a);
  module.def(
      "isomap",
      [](const Matrix& distances, size_t dimensions, size_t neighbours) {
        return to_numpy(released({}, [&](const Options& polling) {
          return isomap(view_of(distances), dimensions, neighbours, polling);
        }));
      },
      "distances"_a, "dimensions"_a, "neighbours"_a);
  module.def(
      "tsne",
      [](const Matrix& distances, double perplexity) {
        return to_numpy(released({}, [&](const Options& polling) {
          return tsne(view_of(distances), perplexity, polling);
        }));
      },
      "distances"_a, "perplexity"_a);
  nb::enum_<Correction>(module, "Correction")
      .value("none", Correction::none)
      .value("fdr", Correction::fdr)
      .value("bonferroni", Correction::bonferroni);
  module.def(
      "correct_p_values",
      [](const Vector& p_values, Correction correction) {
        return to_numpy(correct_p_values(values_of(p_values), correction));
      },
      "p_values"_a, "correction"_a);
}

}  // namespace similis::python
