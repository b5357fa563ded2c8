// Neighbourhoods, and the searchlight over them.
#include <nanobind/stl/array.h>

#include "bindings.hpp"

namespace similis::python {
namespace {

using Members = std::vector<size_t>;
using VolumeMask = nb::ndarray<const bool, nb::ndim<3>, nb::c_contig, nb::device::cpu>;
/// The method, the design, the way to estimate noise, and any residuals.
using HeldEstimation = std::tuple<std::string, rdm::Design, std::string, std::optional<Matrix>>;

std::optional<MatrixView> view_if_any(const std::optional<Matrix>& matrix) {
  return matrix ? std::optional(view_of(*matrix)) : std::nullopt;
}

rdm::LocalEstimation estimation_of(const HeldEstimation& held) {
  const auto& [method, design, noise, residuals] = held;
  return {method, design, noise, view_if_any(residuals)};
}

void make_searchlight(rdm::Searchlight* self, const VolumeMask& mask, double radius,
                      double threshold, bool truncate) {
  new (self) rdm::Searchlight{{mask.shape(0), mask.shape(1), mask.shape(2)},
                              std::vector<bool>(mask.data(), mask.data() + mask.size()),
                              radius,
                              threshold,
                              truncate};
}

Members list_members(const rdm::Neighbourhoods& neighbourhoods, size_t index) {
  if (index >= neighbourhoods.size) throw nb::index_error("there is no such neighbourhood");
  Members members;
  neighbourhoods.list(index, members);
  return members;
}

rdm::Neighbourhoods find_patches(std::vector<rdm::Point> vertices,
                                 std::vector<std::array<size_t, 3>> triangles,
                                 std::vector<bool> mask, const Members& centres, double radius,
                                 const Options& options) {
  return released(options, [&](const Options& polling) {
    return rdm::patches_around({std::move(vertices), std::move(triangles), std::move(mask)},
                               centres, radius, polling);
  });
}

Array estimate_locally(const Matrix& data, const rdm::Neighbourhoods& neighbourhoods,
                       const HeldEstimation& estimation, const Options& options,
                       nb::handle progress) {
  return to_numpy(released(
      options,
      [&](const Options& polling) {
        return rdm::neighbourhood_rdms(view_of(data), neighbourhoods, estimation_of(estimation),
                                       polling);
      },
      progress));
}

Array score_locally(const Matrix& data, const rdm::Neighbourhoods& neighbourhoods,
                    const HeldEstimation& estimation, const Options& options, nb::handle progress,
                    const Matrix& models, const std::string& comparison,
                    const std::optional<Matrix>& controls) {
  return to_numpy(released(
      options,
      [&](const Options& polling) {
        return rdm::neighbourhood_scores(view_of(data), neighbourhoods, estimation_of(estimation),
                                         view_of(models), comparison, view_if_any(controls),
                                         polling);
      },
      progress));
}

Array partition_locally(const Matrix& data, const rdm::Neighbourhoods& neighbourhoods,
                        const HeldEstimation& estimation, const Options& options,
                        nb::handle progress, const Matrix& models, const std::string& comparison) {
  return to_numpy(released(
      options,
      [&](const Options& polling) {
        return rdm::partition_variance(view_of(data), neighbourhoods, estimation_of(estimation),
                                       view_of(models), comparison, polling);
      },
      progress));
}

}  // namespace

void bind_searchlight(nb::module_& module) {
  nb::class_<rdm::Searchlight>(module, "Searchlight")
      .def("__init__", make_searchlight, "mask"_a, "radius"_a, "threshold"_a, "truncate"_a);
  nb::class_<rdm::Neighbourhoods>(module, "Neighbourhoods").def("members", list_members, "index"_a);
  module.def("find_centres", rdm::find_centres, "searchlight"_a, "steps"_a,
             nb::call_guard<nb::gil_scoped_release>());
  module.def("spheres_around", rdm::spheres_around, "searchlight"_a, "centres"_a, "steps"_a);
  module.def("patches_around", find_patches, "vertices"_a, "triangles"_a, "mask"_a, "centres"_a,
             "radius"_a, "options"_a);
  module.def("listed_neighbourhoods", rdm::from_lists, "lists"_a, "columns"_a);
  module.def("cross_neighbourhoods", rdm::cross, "outer"_a, "inner"_a);
  module.def("pick_neighbourhoods", rdm::pick, "every"_a, "indices"_a);
  module.def("neighbourhood_rdms", estimate_locally, "data"_a, "neighbourhoods"_a, "estimation"_a,
             "options"_a, "progress"_a.none());
  module.def("neighbourhood_scores", score_locally, "data"_a, "neighbourhoods"_a, "estimation"_a,
             "options"_a, "progress"_a.none(), "models"_a, "comparison"_a, "controls"_a.none());
  module.def("partition_variance", partition_locally, "data"_a, "neighbourhoods"_a, "estimation"_a,
             "options"_a, "progress"_a.none(), "models"_a, "comparison"_a);
}

}  // namespace similis::python
