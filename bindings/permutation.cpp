// The steps of a permutation test: tally the draws, join the tallies, and conclude.
#include "bindings.hpp"

namespace similis::python {
namespace {

using Names = std::vector<std::string>;
using AnyArray = nb::ndarray<const double, nb::c_contig, nb::device::cpu>;
using ByMeasure = nb::ndarray<const double, nb::ndim<2>, nb::c_contig, nb::device::cpu>;
/// Laid out as `Scores::values`: measures × rows × columns.
using GridValues = nb::ndarray<const double, nb::ndim<3>, nb::c_contig, nb::device::cpu>;
/// How Python writes a shape, a position or a share.
using TwoSizes = std::pair<size_t, size_t>;

void make_tally(NullTally* self, const AnyArray& reached, const AnyArray& defined,
                const ByMeasure& extremes, bool exact, double rounding) {
  new (self) NullTally{values_of(reached),
                       values_of(defined),
                       {extremes.shape(0), extremes.shape(1), values_of(extremes)},
                       exact,
                       rounding};
}

nb::tuple reduce_tally(const NullTally& tally) {
  return nb::make_tuple(nb::type<NullTally>(),
                        nb::make_tuple(to_numpy(tally.reached), to_numpy(tally.defined),
                                       to_numpy(tally.extremes), tally.exact, tally.rounding));
}

void join_piece(NullTally& whole, const NullTally& piece, const Names& measures, TwoSizes grid,
                TwoSizes block, TwoSizes at) {
  join_tally(whole, piece, measures,
             {{grid.first, grid.second}, {block.first, block.second}, at.first, at.second});
}

NullTally tally_permutations(const Labelled& rows, const Labelled& columns, const Names& measures,
                             const GridValues& observed, size_t count, std::uint64_t seed,
                             TwoSizes part, const Options& options, nb::handle progress) {
  return released(
      options,
      [&](const Options& polling) {
        return tally_null(layers_of(rows), layers_of(columns), measures, values_of(observed),
                          {count, seed}, {part.first, part.second}, polling);
      },
      progress);
}

/// Remembers the shape of the scores, so that the p-values can take it.
struct ShapedGridTest : GridTest {
  std::vector<size_t> shape;

  [[nodiscard]] Array shaped(std::vector<double>& values) const {
    return {values.data(), shape.size(), shape.data()};
  }
};

ShapedGridTest conclude_shaped(const Names& measures, const GridValues& observed,
                               const NullTally& tally) {
  return {conclude_grid(measures, {observed.shape(1), observed.shape(2)},
                        {observed.data(), observed.size()}, tally),
          {observed.shape(0), observed.shape(1), observed.shape(2)}};
}

}  // namespace

void bind_permutation(nb::module_& module) {
  nb::class_<NullTally>(module, "NullTally")
      .def(nb::init<>())
      .def("__init__", make_tally, "reached"_a, "defined"_a, "extremes"_a, "exact"_a, "rounding"_a)
      .def("__reduce__", reduce_tally)
      .def("reached", as_array(&NullTally::reached))
      .def("defined", as_array(&NullTally::defined))
      .def("extremes", as_array(&NullTally::extremes))
      .def_ro("exact", &NullTally::exact)
      .def_ro("rounding", &NullTally::rounding)
      .def("join", join_piece, "piece"_a, "measures"_a, "grid"_a, "block"_a, "at"_a);
  nb::class_<ShapedGridTest>(module, "GridTest")
      .def_prop_ro("p_values", [](ShapedGridTest& test) { return test.shaped(test.p_values.each); })
      .def_prop_ro("corrected_p_values",
                   [](ShapedGridTest& test) { return test.shaped(test.p_values.corrected); })
      .def_ro("permutations", &ShapedGridTest::permutations)
      .def_ro("causes", &ShapedGridTest::causes);
  nb::class_<PairTest>(module, "PairTest")
      .def_ro("p_value", &PairTest::p_value)
      .def_prop_ro("threshold", [](const PairTest& test) { return test.calibration.threshold; })
      .def_prop_ro("calibrated", [](const PairTest& test) { return test.calibration.score; })
      .def_ro("exact", &PairTest::exact)
      .def("null", as_array(&PairTest::null));
  module.def("why_untestable", why_untestable, "measure"_a);
  module.def("check_pair_test", check_pair_test, "measure"_a, "alpha"_a);
  module.def("tally_permutations", tally_permutations, "rows"_a, "columns"_a, "measures"_a,
             "observed"_a, "count"_a, "seed"_a, "part"_a, "options"_a, "progress"_a.none());
  module.def("conclude_grid", conclude_shaped, "measures"_a, "observed"_a, "tally"_a);
  module.def("conclude_pair", conclude_pair, "measure"_a, "observed"_a, "tally"_a, "alpha"_a);
}

}  // namespace similis::python
