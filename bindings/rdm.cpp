// Estimating, comparing, transforming and simulating RDMs.
#include <algorithm>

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

/// The precisions, the method that estimates them, the prior, and then `remove_mean` and
/// `equal_weights`.
using HeldSettings =
    std::tuple<std::vector<Matrix>, std::string, std::pair<double, double>, bool, bool>;

rdm::EstimationSettings settings_of(const HeldSettings& held) {
  const auto& [noise, noise_method, prior, remove_mean, equal_weights] = held;
  rdm::EstimationSettings settings{
      {}, prior.first, prior.second, remove_mean, equal_weights, noise_method, true};
  for (const Matrix& precision : noise) settings.noise.push_back(view_of(precision));
  return settings;
}

rdm::Estimate estimate_rdm(const Matrix& measurements, std::string_view method,
                           const rdm::Design& design, const HeldSettings& settings, bool unbalanced,
                           const Options& options) {
  return released(options, [&](const Options& polling) {
    return (unbalanced ? rdm::estimate_unbalanced : rdm::estimate)(
        view_of(measurements), method, design, settings_of(settings), polling);
  });
}

rdm::Movie estimate_movie(const std::vector<Matrix>& observations, std::string_view method,
                          const rdm::Design& design, const HeldSettings& settings, bool unbalanced,
                          const Options& options, nb::handle progress) {
  std::vector<MatrixView> views;
  std::ranges::transform(observations, std::back_inserter(views), view_of);
  return released(
      options,
      [&](const Options& polling) {
        return rdm::estimate_movie(views, method, design, settings_of(settings), unbalanced,
                                   polling);
      },
      progress);
}

std::optional<MatrixView> view_if_given(const std::optional<Matrix>& matrix) {
  return matrix ? std::optional(view_of(*matrix)) : std::nullopt;
}

Array condition_covariance(const Matrix& measurements, const rdm::Design& design,
                           const std::optional<Matrix>& noise) {
  return to_numpy(released({}, [&](const Options& polling) {
    return rdm::condition_covariance(view_of(measurements), design, view_if_given(noise), polling);
  }));
}

Array estimate_noise(const Matrix& measurements, const std::string& method,
                     const Labels& conditions, std::optional<double> dof, bool invert) {
  return to_numpy(released({}, [&](const Options& polling) {
    return (invert ? rdm::noise_precision : rdm::noise_covariance)(
        view_of(measurements), {method, conditions, dof}, polling);
  }));
}

Array rank_rdms(const Matrix& stack, std::string_view ties) {
  return to_numpy(released({}, [&](const Options& polling) {
    return rdm::rank_with_ties(view_of(stack), ties, polling);
  }));
}

Array stretch_rdms(const Matrix& stack, double low, double high) {
  return to_numpy(released({}, [&](const Options& polling) {
    return rdm::stretch(view_of(stack), low, high, polling);
  }));
}

Array geodesic_rdms(const Matrix& stack) {
  return to_numpy(released(
      {}, [&](const Options& polling) { return rdm::geodesics(view_of(stack), polling); }));
}

std::pair<Array, Array> rescale_rdms(const Matrix& stack, std::string_view weighting,
                                     double threshold) {
  rdm::Rescaling found = released({}, [&](const Options& polling) {
    return rdm::rescale(view_of(stack), weighting, threshold, polling);
  });
  return {to_numpy(std::move(found.rdms)), to_numpy(std::move(found.weights))};
}

std::pair<Array, double> draw_normal(size_t count, size_t rows, size_t columns,
                                     const std::optional<Matrix>& row_covariance,
                                     const std::optional<Matrix>& column_covariance, bool exact,
                                     std::uint64_t seed) {
  rdm::DrawnMatrices drawn = released({}, [&](const Options& polling) {
    return rdm::draw_normal({{rows, columns},
                             count,
                             view_if_given(row_covariance),
                             view_if_given(column_covariance),
                             exact,
                             seed},
                            polling);
  });
  return {to_numpy(std::move(drawn.values.values), {count, rows, columns}), drawn.negative_share};
}

void bind_rdm_tools(nb::module_& module) {
  module.def("rank_rdms", rank_rdms, "stack"_a, "ties"_a = "average");
  module.def("stretch_rdms", stretch_rdms, "stack"_a, "low"_a, "high"_a);
  module.def("geodesic_rdms", geodesic_rdms, "stack"_a);
  module.def("rescale_rdms", rescale_rdms, "stack"_a, "weighting"_a, "threshold"_a);
  module.def(
      "second_moments",
      [](const Matrix& entries) { return to_numpy(rdm::second_moments(view_of(entries))); },
      "rdm"_a);
  module.def("draw_normal", draw_normal, "count"_a, "rows"_a, "columns"_a,
             "row_covariance"_a.none(), "column_covariance"_a.none(), "exact"_a, "seed"_a);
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
      .def_ro("flat_conditions", &rdm::Estimate::flat_conditions)
      .def_ro("missing_conditions", &rdm::Estimate::missing_conditions);
  nb::class_<rdm::Movie>(module, "Movie")
      .def_prop_ro("rdms", as_view(&rdm::Movie::rdms))
      .def_ro("flat_conditions", &rdm::Movie::flat_conditions)
      .def_ro("missing_conditions", &rdm::Movie::missing_conditions);
  nb::class_<rdm::Design>(module, "Design")
      .def(nb::init<Labels, Labels, Names, Names>(), "conditions"_a, "folds"_a, "condition_names"_a,
           "fold_names"_a);
  module.def("count_conditions", rdm::count_conditions, "entries"_a);
  module.def("comparison_methods", rdm::comparison_methods);
  module.def("describe_method", rdm::describe_method, "method"_a);
  module.def("reads_sigma_k", rdm::reads_sigma_k, "method"_a);
  module.def("compare_rdms", compare_rdms, "first"_a, "second"_a, "method"_a, "sigma_k"_a.none(),
             "drop_missing"_a, "options"_a);
  module.def("estimate_rdm", estimate_rdm, "measurements"_a, "method"_a, "design"_a, "settings"_a,
             "unbalanced"_a, "options"_a);
  module.def("estimate_movie", estimate_movie, "observations"_a, "method"_a, "design"_a,
             "settings"_a, "unbalanced"_a, "options"_a, "progress"_a.none());
  module.def("condition_covariance", condition_covariance, "measurements"_a, "design"_a,
             "noise"_a.none());
  module.def("estimate_noise", estimate_noise, "measurements"_a, "method"_a, "conditions"_a,
             "dof"_a.none(), "invert"_a);
  bind_rdm_tools(module);
}

}  // namespace similis::python
