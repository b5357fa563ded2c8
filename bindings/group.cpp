// Tests of a group's maps.
#include "bindings.hpp"

namespace similis::python {
namespace {

using EdgeArray = nb::ndarray<const std::uint64_t, nb::shape<-1, 2>, nb::c_contig, nb::device::cpu>;

group::MapTest flip_signs(const Matrix& maps, const EdgeArray& pairs,
                          const group::Settings& settings, const Options& options,
                          nb::handle progress) {
  return released(
      options,
      [&](const Options& polling) {
        std::vector<group::Edge> edges(pairs.shape(0));
        for (size_t k = 0; k < edges.size(); ++k) edges[k] = {pairs(k, 0), pairs(k, 1)};
        return group::sign_flip_test(view_of(maps), edges, settings, polling);
      },
      progress);
}

}  // namespace

void bind_group(nb::module_& module) {
  using group::MapTest;
  nb::enum_<group::Correction>(module, "MapCorrection")
      .value("max", group::Correction::max)
      .value("cluster", group::Correction::cluster)
      .value("tfce", group::Correction::tfce);
  nb::enum_<group::Alternative>(module, "MapAlternative")
      .value("greater", group::Alternative::greater)
      .value("less", group::Alternative::less)
      .value("two_sided", group::Alternative::two_sided);
  nb::class_<group::Settings>(module, "FlipSettings")
      .def(nb::init<group::Correction, group::Alternative, size_t, std::uint64_t, double,
                    std::optional<double>, double, double, double>(),
           "correction"_a, "alternative"_a, "flips"_a, "seed"_a, "chance"_a, "threshold"_a.none(),
           "extent_power"_a, "height_power"_a, "step"_a);
  nb::class_<group::Cluster>(module, "MapCluster")
      .def_ro("points", &group::Cluster::points)
      .def_ro("mass", &group::Cluster::mass)
      .def_ro("p_value", &group::Cluster::p_value);
  nb::class_<MapTest>(module, "MapTest")
      .def("means", as_array(&MapTest::means))
      .def("t", as_array(&MapTest::t))
      .def("statistics", as_array(&MapTest::statistics))
      .def("p_values", as_array(&MapTest::p_values))
      .def("null", as_array(&MapTest::null))
      .def_ro("clusters", &MapTest::clusters)
      .def_ro("threshold", &MapTest::threshold)
      .def_ro("exact", &MapTest::exact);
  module.def("sign_flip_test", flip_signs, "maps"_a, "edges"_a, "settings"_a, "options"_a,
             "progress"_a.none());
}

}  // namespace similis::python
