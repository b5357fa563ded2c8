// Regression and variance partitioning of RDMs.
#include "bindings.hpp"

namespace similis::python {
namespace {

rdm::Regressed regress_rdms(const Matrix& models, const Matrix& data, bool ranks, bool partition,
                            bool drop_missing, const Options& options) {
  return released(options, [&](const Options& polling) {
    return rdm::regress(view_of(models), view_of(data), {ranks, partition, drop_missing}, polling);
  });
}

}  // namespace

void bind_rdm_regression(nb::module_& module) {
  nb::class_<rdm::Regressed>(module, "Regressed")
      .def_prop_ro("weights", as_view(&rdm::Regressed::weights))
      .def_prop_ro("betas", as_view(&rdm::Regressed::betas))
      .def_prop_ro("partial", as_view(&rdm::Regressed::partial))
      .def_prop_ro("semipartial", as_view(&rdm::Regressed::semipartial))
      .def_prop_ro("unique", as_view(&rdm::Regressed::unique))
      .def_prop_ro("r2", as_view(&rdm::Regressed::r2))
      .def_prop_ro("parts", as_view(&rdm::Regressed::parts));
  module.def("regress_rdms", regress_rdms, "models"_a, "data"_a, "ranks"_a, "partition"_a,
             "drop_missing"_a, "options"_a);
}

}  // namespace similis::python
