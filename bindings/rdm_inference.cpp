// Ceilings, fits and evaluations.
#include <algorithm>

#include "bindings.hpp"

namespace similis::python {
namespace {

using Positions = std::vector<size_t>;
using Sigma = std::optional<Matrix>;
/// The basis, the fit, the ridge, `allow_dependent`, and the function of a custom model.
using HeldModel = std::tuple<Matrix, rdm::Model::Fit, double, bool, std::optional<nb::callable>>;

/// Calls a function that predicts an RDM, from a thread that has released the GIL.
template <class... Arguments>
std::vector<double> prediction_of(nb::handle function, const Arguments&... arguments) {
  const nb::gil_scoped_acquire gil;
  return values_of(nb::cast<Vector>(function(arguments...)));
}

rdm::Model model_of(const HeldModel& held) {
  const auto& [basis, fit, ridge, allow_dependent, train] = held;
  rdm::Model model{view_of(basis), fit, ridge, allow_dependent};
  if (train) {
    model.train = [function = nb::handle(*train)](const Positions& rdms,
                                                  const Positions& conditions) {
      return prediction_of(function, rdms, conditions);
    };
  }
  return model;
}

Array pool_rdms(const Matrix& data, const std::string& method, const Sigma& sigma_k) {
  return to_numpy(released({}, [&](const Options&) {
    return rdm::pool(view_of(data), method, comparison_of(sigma_k, false));
  }));
}

rdm::Ceiling find_ceiling(const Matrix& data, const std::string& method, const Positions& groups,
                          const Sigma& sigma_k) {
  return released({}, [&](const Options&) {
    return rdm::noise_ceiling(view_of(data), method, groups, comparison_of(sigma_k, false));
  });
}

Array fit_model(const HeldModel& model, const Matrix& data, const std::string& method,
                const Positions& conditions, const Sigma& sigma_k) {
  return to_numpy(released({}, [&](const Options& polling) {
    return rdm::fit(model_of(model), view_of(data), method, conditions,
                    comparison_of(sigma_k, false), polling);
  }));
}

Array fit_parameters(const nb::callable& predict, size_t count, double ridge, const Matrix& data,
                     const std::string& method, const Positions& conditions, const Sigma& sigma_k) {
  const rdm::Prediction prediction = [&](std::span<const double> theta) {
    return prediction_of(predict, std::vector(theta.begin(), theta.end()));
  };
  return to_numpy(released({}, [&](const Options& polling) {
    return rdm::fit_parameters(prediction, count, ridge, view_of(data), method, conditions,
                               comparison_of(sigma_k, false), polling);
  }));
}

template <auto kEvaluate>
auto evaluate_models(const std::vector<HeldModel>& held, const Matrix& data,
                     const std::string& method, rdm::EvaluationSettings settings,
                     const Sigma& sigma_k, bool drop_missing, const Options& options,
                     nb::handle progress) {
  std::vector<rdm::Model> models;
  std::ranges::transform(held, std::back_inserter(models), model_of);
  settings.comparison = comparison_of(sigma_k, drop_missing);
  return released(
      options,
      [&](const Options& polling) {
        return kEvaluate(models, view_of(data), method, settings, polling);
      },
      progress);
}

Array evaluate_left_out(const std::vector<HeldModel>& held, const Matrix& data,
                        const std::string& method, const rdm::EvaluationSettings& settings,
                        const Sigma& sigma_k, bool drop_missing, const Options& options,
                        nb::handle progress) {
  return to_numpy(evaluate_models<rdm::evaluate_left_out>(held, data, method, settings, sigma_k,
                                                          drop_missing, options, progress));
}

std::tuple<Array, Array, Array> contrast_variances(const std::vector<Matrix>& covariances,
                                                   size_t models, size_t subjects,
                                                   size_t conditions) {
  std::vector<MatrixView> views;
  std::ranges::transform(covariances, std::back_inserter(views), view_of);
  const rdm::Variances found = rdm::contrast_variances(views, models, subjects, conditions);
  return {to_numpy(found.models), to_numpy(found.pairs), to_numpy(found.ceilings)};
}

rdm::Evaluation test_scores(const Matrix& scores, bool are_draws, const Vector& models,
                            const Vector& pairs, const Vector& ceilings, double dof) {
  return rdm::test_scores(
      view_of(scores), are_draws,
      {values_of(models), values_of(pairs), {ceilings.size() / 2, 2, values_of(ceilings)}}, dof);
}

rdm::ConditionTest test_conditions(const Matrix& models, const Matrix& data,
                                   const std::string& method, size_t count, std::uint64_t seed,
                                   const Sigma& sigma_k, const std::vector<Positions>& orders,
                                   const Options& options) {
  return released(options, [&](const Options& polling) {
    return rdm::permutation_test(view_of(models), view_of(data), method, {count, seed},
                                 comparison_of(sigma_k, false), orders, polling);
  });
}

void bind_evaluation(nb::module_& module) {
  using rdm::Evaluation;
  using rdm::EvaluationSettings;
  nb::enum_<rdm::Model::Fit>(module, "Fit")
      .value("none", rdm::Model::Fit::none)
      .value("select", rdm::Model::Fit::select)
      .value("weights", rdm::Model::Fit::weights)
      .value("nonnegative", rdm::Model::Fit::nonnegative)
      .value("interpolate", rdm::Model::Fit::interpolate)
      .value("custom", rdm::Model::Fit::custom);
  nb::enum_<EvaluationSettings::Over>(module, "Over")
      .value("nothing", EvaluationSettings::Over::nothing)
      .value("subjects", EvaluationSettings::Over::subjects)
      .value("conditions", EvaluationSettings::Over::conditions)
      .value("both", EvaluationSettings::Over::both)
      .value("dual", EvaluationSettings::Over::dual);
  nb::class_<EvaluationSettings>(module, "EvaluationSettings")
      .def(nb::init<EvaluationSettings::Over, size_t, std::uint64_t, Positions, Positions, size_t,
                    size_t, size_t, bool, std::vector<Positions>, std::vector<Positions>>(),
           "over"_a, "draws"_a, "seed"_a, "subject_groups"_a, "condition_groups"_a,
           "subject_folds"_a, "condition_folds"_a, "splits"_a, "resample_ceiling"_a,
           "subject_draws"_a, "condition_draws"_a)
      .def_rw("tested_subjects", &EvaluationSettings::tested_subjects)
      .def_rw("tested_conditions", &EvaluationSettings::tested_conditions)
      .def_rw("correct_for_splits", &EvaluationSettings::correct_for_splits);
  nb::class_<rdm::Tests>(module, "Tests")
      .def("pairwise", as_array(&rdm::Tests::pairwise))
      .def("zero", as_array(&rdm::Tests::zero))
      .def("noise", as_array(&rdm::Tests::noise));
  nb::class_<Evaluation>(module, "Evaluation")
      .def("scores", as_array(&Evaluation::scores))
      .def("ceilings", as_array(&Evaluation::ceilings))
      .def("means", as_array(&Evaluation::means))
      .def("variances", as_array(&Evaluation::variances))
      .def("pair_variances", as_array(&Evaluation::pair_variances))
      .def("ceiling_variances", as_array(&Evaluation::ceiling_variances))
      .def_ro("degrees_of_freedom", &Evaluation::degrees_of_freedom)
      .def_ro("dropped", &Evaluation::dropped)
      .def_ro("t_tests", &Evaluation::t_tests)
      .def_ro("other_tests", &Evaluation::other_tests);
  module.def("evaluate", evaluate_models<rdm::evaluate>, "models"_a, "data"_a, "method"_a,
             "settings"_a, "sigma_k"_a.none(), "drop_missing"_a, "options"_a, "progress"_a.none());
  module.def("evaluate_left_out", evaluate_left_out, "models"_a, "data"_a, "method"_a, "settings"_a,
             "sigma_k"_a.none(), "drop_missing"_a, "options"_a, "progress"_a.none());
  module.def("fit_parameters", fit_parameters, "predict"_a, "count"_a, "ridge"_a, "data"_a,
             "method"_a, "conditions"_a, "sigma_k"_a.none());
  module.def("contrast_variances", contrast_variances, "covariances"_a, "models"_a, "subjects"_a,
             "conditions"_a);
  module.def("test_scores", test_scores, "scores"_a, "are_draws"_a, "models"_a, "pairs"_a,
             "ceilings"_a, "dof"_a);
  module.def("interval_reach", rdm::interval_reach, "level"_a, "degrees_of_freedom"_a);
}

}  // namespace

void bind_rdm_inference(nb::module_& module) {
  bind_evaluation(module);
  nb::class_<rdm::Ceiling>(module, "Ceiling")
      .def_ro("lower", &rdm::Ceiling::lower)
      .def_ro("upper", &rdm::Ceiling::upper);
  nb::class_<rdm::ConditionTest>(module, "ConditionTest")
      .def_prop_ro("observed", as_view(&rdm::ConditionTest::observed))
      .def_prop_ro("null", as_view(&rdm::ConditionTest::null))
      .def_prop_ro("p_values", as_view(&rdm::ConditionTest::p_values))
      .def_ro("exact", &rdm::ConditionTest::exact);
  module.def("pool", pool_rdms, "data"_a, "method"_a, "sigma_k"_a.none());
  module.def("noise_ceiling", find_ceiling, "data"_a, "method"_a, "groups"_a, "sigma_k"_a.none());
  module.def("fit", fit_model, "model"_a, "data"_a, "method"_a, "conditions"_a, "sigma_k"_a.none());
  module.def("test_conditions", test_conditions, "models"_a, "data"_a, "method"_a, "count"_a,
             "seed"_a, "sigma_k"_a.none(), "orders"_a, "options"_a);
}

}  // namespace similis::python
