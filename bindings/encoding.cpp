// Noise ceilings, and scores normalised by them.
#include <similis/encoding.hpp>

#include "bindings.hpp"

namespace similis::python {

void bind_encoding(nb::module_& module) {
  using encoding::Averages;
  using encoding::Normalised;
  nb::class_<Averages>(module, "Averages")
      .def_prop_ro("means", as_view(&Averages::means))
      .def_prop_ro("reliabilities", as_view(&Averages::reliabilities));
  module.def(
      "average_repeats",
      [](const Matrix& trials, const std::vector<size_t>& stimuli, size_t count,
         const Options& options) {
        return released(options, [&](const Options& polling) {
          return encoding::average_repeats(view_of(trials), stimuli, count, polling);
        });
      },
      "trials"_a, "stimuli"_a, "count"_a, "options"_a);

  nb::class_<Normalised>(module, "Normalised")
      .def_prop_ro("ceilings", as_view(&Normalised::ceilings))
      .def_prop_ro("targets", as_view(&Normalised::targets))
      .def_ro("score", &Normalised::score);
  module.def(
      "normalise_scores",
      [](const std::string& measure, const Vector& scores, const Vector& reliabilities,
         double least_reliability) {
        return encoding::normalise(measure, values_of(scores), values_of(reliabilities),
                                   least_reliability);
      },
      "measure"_a, "scores"_a, "reliabilities"_a, "least_reliability"_a);
}

}  // namespace similis::python
