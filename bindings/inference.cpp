// Permutation tests and intervals of any measure.
#include "bindings.hpp"

namespace similis::python {
namespace {

using Names = std::vector<std::string>;

std::pair<double, double> run_calibrate(const std::string& measure, double observed,
                                        const Vector& null, bool exact, double rounding,
                                        double alpha) {
  const Calibration found = calibrate(
      measure, observed, {{}, {}, {1, null.size(), values_of(null)}, exact, rounding}, alpha);
  return {found.threshold, found.score};
}

/// Reached, defined, extremes, exact and rounding.
using Tally = std::tuple<Array, Array, Array, bool, double>;

Tally run_tally(const Labelled& rows, const Labelled& columns, const Names& measures,
                const Vector& observed, size_t count, std::uint64_t seed,
                std::pair<size_t, size_t> part, const Options& options, nb::handle progress) {
  NullTally tally = released(
      options,
      [&](const Options& polling) {
        return tally_null(layers_of(rows), layers_of(columns), measures, values_of(observed),
                          {count, seed}, {part.first, part.second}, polling);
      },
      progress);
  return {to_numpy(std::move(tally.reached)), to_numpy(std::move(tally.defined)),
          to_numpy(std::move(tally.extremes)), tally.exact, tally.rounding};
}

std::pair<Array, Array> run_p_values(const Names& measures, const Vector& observed,
                                     const Vector& reached, const Vector& defined,
                                     const Vector& extremes, bool exact, double rounding) {
  const Table table{measures.size(), extremes.size() / std::max<size_t>(measures.size(), 1),
                    values_of(extremes)};
  PValues found = p_values(measures, values_of(observed),
                           {values_of(reached), values_of(defined), table, exact, rounding});
  return {to_numpy(std::move(found.each)), to_numpy(std::move(found.corrected))};
}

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

void bind_inference(nb::module_& module) {
  nb::class_<Interval>(module, "Interval")
      .def_ro("scores", &Interval::scores)
      .def_ro("score", &Interval::score)
      .def_ro("low", &Interval::low)
      .def_ro("high", &Interval::high)
      .def_ro("standard_error", &Interval::standard_error)
      .def_ro("dropped", &Interval::dropped);
  module.def("calibrate", run_calibrate, "measure"_a, "observed"_a, "null"_a, "exact"_a,
             "rounding"_a, "alpha"_a);
  module.def("tally_null", run_tally, "rows"_a, "columns"_a, "measures"_a, "observed"_a, "count"_a,
             "seed"_a, "part"_a, "options"_a, "progress"_a.none());
  module.def("p_values", run_p_values, "measures"_a, "observed"_a, "reached"_a, "defined"_a,
             "extremes"_a, "exact"_a, "rounding"_a);
  module.def("why_untestable", why_untestable, "measure"_a);
  module.def("interval", run_interval, "x"_a, "y"_a, "measure"_a, "rival"_a.none(), "count"_a,
             "seed"_a, "level"_a, "options"_a, "progress"_a.none());
}

}  // namespace similis::python
