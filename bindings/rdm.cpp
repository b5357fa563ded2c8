// Estimating and comparing RDMs.
#include "bindings.hpp"

namespace similis::python {
namespace {

using Labels = std::vector<size_t>;
using Names = std::vector<std::string>;

rdm::Comparison compare_rdms(const Matrix& first, const Matrix& second, std::string_view method,
                             const std::optional<Matrix>& sigma_k, bool drop_missing,
                             const Options& options) {
  return released(options, [&](const Options& polling) {
    return rdm::compare(view_of(first), view_of(second), method,
                        comparison_of(sigma_k, drop_missing), polling);
  });
}

rdm::Estimate estimate_rdm(const Matrix& measurements, std::string_view method,
                           const rdm::Design& design, const std::vector<Matrix>& noise,
                           const std::string& noise_method, std::pair<double, double> prior,
                           bool remove_mean, bool unbalanced, bool equal_weights,
                           const Options& options) {
  rdm::EstimationSettings settings{{},          prior.first,   prior.second,
                                   remove_mean, equal_weights, noise_method};
  for (const Matrix& precision : noise) settings.noise.push_back(view_of(precision));
  return released(options, [&](const Options& polling) {
    return (unbalanced ? rdm::estimate_unbalanced : rdm::estimate)(view_of(measurements), method,
                                                                   design, settings, polling);
  });
}

Array estimate_noise(const Matrix& measurements, const std::string& method,
                     const Labels& conditions, std::optional<double> dof, bool invert) {
  return to_numpy(released({}, [&](const Options& polling) {
    return (invert ? rdm::noise_precision : rdm::noise_covariance)(
        view_of(measurements), {method, conditions, dof}, polling);
  }));
}

Array rank_rdms(const Matrix& stack) {
  return to_numpy(
      released({}, [&](const Options& polling) { return rdm::rank(view_of(stack), polling); }));
}

}  // namespace

void bind_rdm(nb::module_& module) {
  nb::class_<rdm::MethodDescription>(module, "MethodDescription")
      .def_ro("name", &rdm::MethodDescription::name)
      .def_ro("summary", &rdm::MethodDescription::summary)
      .def_prop_ro("direction",
                   [](const rdm::MethodDescription& method) { return spell(method.closer); });
  nb::class_<rdm::Degenerate>(module, "Degenerate")
      .def_ro("stack", &rdm::Degenerate::stack)
      .def_ro("index", &rdm::Degenerate::index)
      .def_ro("reason", &rdm::Degenerate::reason);
  nb::class_<rdm::Comparison>(module, "Comparison")
      .def_prop_ro("scores", as_view(&rdm::Comparison::scores))
      .def_ro("degenerate", &rdm::Comparison::degenerate);
  nb::class_<rdm::Estimate>(module, "Estimate")
      .def_prop_ro("entries", as_view(&rdm::Estimate::entries))
      .def_ro("measure", &rdm::Estimate::measure)
      .def_ro("flat_conditions", &rdm::Estimate::flat_conditions);
  nb::class_<rdm::Design>(module, "Design")
      .def(nb::init<Labels, Labels, Names, Names>(), "conditions"_a, "folds"_a, "condition_names"_a,
           "fold_names"_a);
  module.def("count_conditions", rdm::count_conditions, "entries"_a);
  module.def("comparison_methods", rdm::comparison_methods);
  module.def("describe_method", rdm::describe_method, "method"_a);
  module.def("compare_rdms", compare_rdms, "first"_a, "second"_a, "method"_a, "sigma_k"_a.none(),
             "drop_missing"_a, "options"_a);
  module.def("estimate_rdm", estimate_rdm, "measurements"_a, "method"_a, "design"_a, "noise"_a,
             "noise_method"_a, "prior"_a, "remove_mean"_a, "unbalanced"_a, "equal_weights"_a,
             "options"_a);
  module.def("estimate_noise", estimate_noise, "measurements"_a, "method"_a, "conditions"_a,
             "dof"_a.none(), "invert"_a);
  module.def("rank_rdms", rank_rdms, "stack"_a);
}

}  // namespace similis::python
