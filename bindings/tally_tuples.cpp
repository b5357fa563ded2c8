// The steps of a permutation test on bare arrays. `NullTally` in permutation.cpp replaces them.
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

}  // namespace

void bind_tally_tuples(nb::module_& module) {
  module.def("calibrate", run_calibrate, "measure"_a, "observed"_a, "null"_a, "exact"_a,
             "rounding"_a, "alpha"_a);
  module.def("tally_null", run_tally, "rows"_a, "columns"_a, "measures"_a, "observed"_a, "count"_a,
             "seed"_a, "part"_a, "options"_a, "progress"_a.none());
  module.def("p_values", run_p_values, "measures"_a, "observed"_a, "reached"_a, "defined"_a,
             "extremes"_a, "exact"_a, "rounding"_a);
  module.def("why_untestable", why_untestable, "measure"_a);
}

}  // namespace similis::python
