// Confidence intervals of any measure, for a pair and for a grid.
#include <similis/grid_intervals.hpp>

#include "bindings.hpp"

namespace similis::python {
namespace {

CloserTest run_closer(const Labelled& first, const Labelled& second, const Labelled& target,
                      const std::string& measure, size_t count, std::uint64_t seed, double level,
                      const Options& options, nb::handle progress) {
  return released(
      options,
      [&](const Options& polling) {
        return closer(layers_of(first), layers_of(second), layers_of(target), measure,
                      {count, seed, level}, polling);
      },
      progress);
}

/// Without a rival, only the members of `Interval` have a meaning.
CloserTest run_interval(const HeldInput& x, const HeldInput& y, const std::string& measure,
                        const HeldInput* rival, size_t count, std::uint64_t seed, double level,
                        const Options& options, nb::handle progress) {
  if (rival != nullptr) {
    return run_closer({{"X", &x}}, {{"versus", rival}}, {{"Y", &y}}, measure, count, seed, level,
                      options, progress);
  }
  return {released(
      options,
      [&](const Options& polling) {
        return interval(x.representation, y.representation, measure, std::nullopt,
                        {count, seed, level}, polling);
      },
      progress)};
}

GridIntervals run_grid_intervals(const Labelled& rows, const Labelled& columns,
                                 const std::vector<std::string>& measures, size_t count,
                                 std::uint64_t seed, double level, const Options& options,
                                 nb::handle progress) {
  return released(
      options,
      [&](const Options& polling) {
        return grid_intervals(layers_of(rows), layers_of(columns), measures, {count, seed, level},
                              polling);
      },
      progress);
}

}  // namespace

void bind_interval(nb::module_& module) {
  nb::class_<CloserTest>(module, "Interval")
      .def_ro("scores", &CloserTest::scores)
      .def_ro("score", &CloserTest::score)
      .def_ro("low", &CloserTest::low)
      .def_ro("high", &CloserTest::high)
      .def_ro("standard_error", &CloserTest::standard_error)
      .def_ro("dropped", &CloserTest::dropped)
      .def_ro("p_value", &CloserTest::p_value)
      .def_ro("first_cell", &CloserTest::first_cell)
      .def_ro("second_cell", &CloserTest::second_cell);
  nb::class_<GridIntervals>(module, "GridIntervals")
      .def_ro("scores", &GridIntervals::scores)
      .def_prop_ro("low", as_view(&GridIntervals::low))
      .def_prop_ro("high", as_view(&GridIntervals::high))
      .def_prop_ro("standard_errors", as_view(&GridIntervals::standard_errors));
  module.def("interval", run_interval, "x"_a, "y"_a, "measure"_a, "rival"_a.none(), "count"_a,
             "seed"_a, "level"_a, "options"_a, "progress"_a.none());
  module.def("closer", run_closer, "first"_a, "second"_a, "target"_a, "measure"_a, "count"_a,
             "seed"_a, "level"_a, "options"_a, "progress"_a.none());
  module.def("grid_intervals", run_grid_intervals, "rows"_a, "columns"_a, "measures"_a, "count"_a,
             "seed"_a, "level"_a, "options"_a, "progress"_a.none());
}

}  // namespace similis::python
