// Confidence intervals of any measure.
#include "bindings.hpp"

namespace similis::python {
namespace {

Interval run_interval(const HeldInput& x, const HeldInput& y, const std::string& measure,
                      const HeldInput* rival, size_t count, std::uint64_t seed, double level,
                      const Options& options, nb::handle progress) {
  return released(
      options,
      [&](const Options& polling) {
        return interval(x.representation, y.representation, measure,
                        rival != nullptr ? std::optional(rival->representation) : std::nullopt,
                        {count, seed, level}, polling);
      },
      progress);
}

}  // namespace

void bind_interval(nb::module_& module) {
  nb::class_<Interval>(module, "Interval")
      .def_ro("scores", &Interval::scores)
      .def_ro("score", &Interval::score)
      .def_ro("low", &Interval::low)
      .def_ro("high", &Interval::high)
      .def_ro("standard_error", &Interval::standard_error)
      .def_ro("dropped", &Interval::dropped);
  module.def("interval", run_interval, "x"_a, "y"_a, "measure"_a, "rival"_a.none(), "count"_a,
             "seed"_a, "level"_a, "options"_a, "progress"_a.none());
}

}  // namespace similis::python
