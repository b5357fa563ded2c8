#include "rdm_inference/fit.hpp"

#include <cmath>
#include <numeric>

#include "rdm_inference/normal_equations.hpp"
#include "rdm_inference/simplex_search.hpp"
#include "representation/cached_matrix.hpp"
#include "support/random.hpp"
#include "support/text.hpp"

namespace similis::rdm {
namespace {

/// The subjects that a model is fitted to, each as often as it is counted.
struct Training {
  const Subjects& subjects;
  const Counts& counts;
  const Context& context;

  [[nodiscard]] const Method& method() const { return subjects.scorer().method(); }
  [[nodiscard]] double total() const { return std::accumulate(counts.begin(), counts.end(), 0.0); }
  /// A score of ranks moves in steps, so a finer search would find nothing.
  [[nodiscard]] double tolerance() const { return method().uses_ranks() ? 1e-3 : 1e-6; }

  /// The score of a whole RDM, turned so that higher is better; −∞ if it has none.
  [[nodiscard]] double merit(std::span<const double> rdm) const {
    const Prepared model = subjects.scorer().select(rdm, Scorer::Role::model, context);
    const double score = subjects.mean_score(model, counts, context);
    return std::fmax(-kInfinity, method().closer == Direction::higher ? score : -score);
  }
};

/// The regression of the data on the basis, each of whose RDMs was divided by its norm.
struct BasisRegression {
  NormalEquations equations;
  std::vector<double> norms;

  [[nodiscard]] std::vector<double> unscaled(std::vector<double> weights) const {
    for (size_t k = 0; k < weights.size(); ++k) weights[k] /= norms[k];
    return weights;
  }
};

BasisRegression regress_on_units(const std::vector<Prepared>& units, std::span<const double> target,
                                 double factor, double ridge, const Context& context) {
  BasisRegression regression;
  for (const Prepared& unit : units) {
    regression.norms.push_back(unit.degenerate ? 1 : unit.norm);
    regression.equations.targets.push_back(factor * dot(target, unit.dual));
  }
  const std::vector<double>& norms = regression.norms;
  regression.equations.products =
      Matrix::of(units.size(), units.size(), context, [&](size_t a, size_t b) {
        return dot(units[a].summand, units[b].dual) + (a == b ? ridge / (norms[a] * norms[a]) : 0);
      });
  return regression;
}

std::vector<Prepared> unit_basis(const Matrix& basis, const Scorer& scorer,
                                 const Context& context) {
  std::vector<Prepared> units;
  units.reserve(basis.rows());
  for (size_t k = 0; k < basis.rows(); ++k)
    units.push_back(scorer.select(basis.row(k), Scorer::Role::data, context));
  return units;
}

/// For the cosines and correlations, its solution has the best score.
BasisRegression exact_regression(const Matrix& basis, double ridge, const Training& training) {
  const Subjects& subjects = training.subjects;
  const Buffer<double> pooled = subjects.pool(training.counts, training.context);
  // The pool of the plain methods has unit mean square, not unit norm.
  const std::vector<double>& weights = subjects.selection().weights;
  const double entries = training.method().product.whitened ? 1
                         : weights.empty()                  ? real(pooled.size())
                                                            : sum_of(weights);
  return regress_on_units(unit_basis(basis, subjects.scorer(), training.context), pooled,
                          std::sqrt(entries) / training.total(), ridge, training.context);
}

/// For the other methods: least squares on the subjects' mean ranks, or on their mean entries.
BasisRegression plain_regression(const Matrix& basis, double ridge, const Training& training) {
  const Subjects& subjects = training.subjects;
  std::vector<double> mean(subjects.selection().positions.size());
  for (size_t s = 0; s < training.counts.size(); ++s) {
    if (training.counts[s] > 0)
      add_scaled(subjects[s].summand, real(training.counts[s]) * subjects[s].norm, mean);
  }
  const Scorer scorer(find_method(training.method().uses_ranks() ? "corr" : "cosine"),
                      subjects.selection(), Matrix(), training.context);
  return regress_on_units(unit_basis(basis, scorer, training.context), mean, 1 / training.total(),
                          ridge, training.context);
}

/// The merit of weights for the unit basis. A score that ignores the scale is shrunk by the factor
/// that a ridge amounts to for a cosine; a distance just gets the penalty.
double penalised_merit(std::span<const double> weights, const Matrix& basis, double ridge,
                       const BasisRegression& regression, const Training& training) {
  const std::vector<double> theta = regression.unscaled({weights.begin(), weights.end()});
  const double merit = training.merit(weighted_sum(basis, theta));
  const double penalty = ridge * squared_norm(theta);
  if (penalty == 0 || training.method().closer == Direction::lower) return merit - penalty;
  double squares = 0;
  for (size_t k = 0; k < weights.size(); ++k)
    squares += weights[k] * dot(regression.equations.products.row(k), weights);
  const double shrinkage = std::sqrt(std::max(1 - penalty / squares, kEpsilon));
  return merit > 0 ? merit * shrinkage : merit / shrinkage;
}

std::vector<double> search_weights(const Model& model, const Matrix& basis,
                                   const Training& training) {
  const bool nonnegative = model.fit == Model::Fit::nonnegative;
  BasisRegression regression = plain_regression(basis, model.ridge, training);
  regression.equations.make_definite();
  const auto allowed = [&](std::span<const double> point) {
    std::vector<double> weights(point.begin(), point.end());
    for (double& weight : weights) weight = nonnegative ? std::abs(weight) : weight;
    return weights;
  };
  const Landscape landscape = [&](std::span<const double> point) {
    return penalised_merit(allowed(point), basis, model.ridge, regression, training);
  };
  std::vector<double> start = regression.equations.solve(nonnegative, training.context);
  const double reach = std::sqrt(squared_norm(regression.equations.targets));
  const double length = reach > 0 ? reach : 1;
  // Starting from the best of these, the fit is never worse than one RDM of the basis.
  double best = landscape(start);
  for (size_t k = 0; k < basis.rows(); ++k) {
    std::vector<double> alone(basis.rows());
    alone[k] = length;
    const double merit = landscape(alone);
    if (merit <= best) continue;
    best = merit;
    start = alone;
  }
  return regression.unscaled(
      allowed(climb(landscape, start, length / 8, training.tolerance(), training.context).point));
}

std::vector<double> best_weights(const Model& model, const Matrix& basis,
                                 const Training& training) {
  if (training.method().preparation != Preparation::unit_vector)
    return search_weights(model, basis, training);
  BasisRegression regression = exact_regression(basis, model.ridge, training);
  const auto solve = [&] {
    return regression.unscaled(
        regression.equations.solve(model.fit == Model::Fit::nonnegative, training.context));
  };
  try {
    return solve();
  } catch (const Undefined&) {
    if (!model.allow_dependent) throw;
    regression.equations.make_definite();
    return solve();
  }
}

std::vector<double> best_single(const Matrix& basis, const Training& training) {
  std::vector<double> merits;
  for (size_t k = 0; k < basis.rows(); ++k) merits.push_back(training.merit(basis.row(k)));
  std::vector<double> weights(basis.rows());
  weights.begin()[std::ranges::max_element(merits) - merits.begin()] = 1;
  return weights;
}

/// The share of RDM k + 1 in its best mixture with RDM k, if that lies between the two.
double exact_share(const BasisRegression& regression, size_t k) {
  const Matrix& products = regression.equations.products;
  const std::vector<double>& targets = regression.equations.targets;
  const double first = (products(k + 1, k + 1) * targets[k] - products(k, k + 1) * targets[k + 1]) /
                       regression.norms[k];
  const double second =
      (products(k, k) * targets[k + 1] - products(k, k + 1) * targets[k]) / regression.norms[k + 1];
  return first > 0 && second > 0 ? second / (first + second) : 0;
}

/// The same by a scan, and a search around its best point.
template <class Merit>
double searched_share(const Merit& merit_at, const Training& training) {
  constexpr size_t kScanSteps = 16;
  std::array<double, kScanSteps + 1> merits{};
  for (size_t k = 0; k <= kScanSteps; ++k) merits.at(k) = merit_at(real(k) / kScanSteps);
  const auto best = static_cast<size_t>(std::ranges::max_element(merits) - merits.begin());
  const Landscape within = [&](std::span<const double> share) {
    return share[0] >= 0 && share[0] <= 1 ? merit_at(share[0]) : -kInfinity;
  };
  return climb(within, {real(best) / kScanSteps}, 0.5 / kScanSteps, training.tolerance(),
               training.context)
      .point[0];
}

std::vector<double> best_mixture(const Matrix& basis, const Training& training) {
  std::optional<BasisRegression> regression;
  if (training.method().preparation == Preparation::unit_vector)
    regression = exact_regression(basis, 0, training);
  std::vector<double> best = best_single(basis, training);
  double best_merit = training.merit(weighted_sum(basis, best));
  for (size_t k = 0; k + 1 < basis.rows(); ++k) {
    std::vector<double> weights(basis.rows());
    const auto merit_at = [&](double share) {
      weights[k] = 1 - share;
      weights[k + 1] = share;
      return training.merit(weighted_sum(basis, weights));
    };
    const double merit =
        merit_at(regression ? exact_share(*regression, k) : searched_share(merit_at, training));
    if (merit <= best_merit) continue;
    best_merit = merit;
    best = weights;
  }
  return best;
}

void check_ridge(double ridge) {
  if (!(ridge >= 0 && ridge < kInfinity))
    refuse("ridge_weight must be a number of at least 0, not ", ridge);
}

/// Runs work(problem, training) as one call, on all the subjects and these conditions.
template <class Work>
std::vector<double> run_fit(const std::vector<MatrixView>& bases, const MatrixView& data,
                            std::string_view method, const std::vector<size_t>& conditions,
                            const ComparisonSettings& settings, const Options& options,
                            const Work& work) {
  Call call(options);
  const Context context = Context(call).serial();
  const Problem problem(bases, data, method, settings, context);
  Counts counts(problem.conditions, conditions.empty() ? 1 : 0);
  for (const size_t condition : conditions) {
    if (condition >= counts.size())
      refuse("there is no condition ", condition, " among ", counts.size());
    ++counts[condition];
  }
  try {
    const Counts everyone(data.rows, 1);
    const Subjects subjects(problem, counts, everyone, context);
    return work(problem, Training{subjects, everyone, context});
  } catch (const Undefined& undefined) {
    refuse(undefined.what());
  }
}

}  // namespace

void check_model(const Model& model) {
  if (model.fit == Model::Fit::none && model.basis.rows != 1)
    refuse("a fixed model is one RDM, not ", model.basis.rows);
  if (model.fit == Model::Fit::custom && !model.train)
    refuse("a custom model needs `train`, the function that fits it and returns its prediction");
  check_ridge(model.ridge);
}

bool covers(std::span<const double> rdm, const Problem& problem, const Selection& selection) {
  if (rdm.size() != problem.data.columns())
    refuse("a model predicts ", rdm.size(), " entries, but the data have ", problem.data.columns());
  return std::ranges::all_of(selection.positions,
                             [&](size_t position) { return std::isfinite(rdm[position]); });
}

std::vector<double> weighted_sum(const Matrix& basis, std::span<const double> weights) {
  std::vector<double> rdm(basis.columns());
  for (size_t k = 0; k < weights.size(); ++k) {
    if (weights[k] != 0) add_scaled(basis.row(k), weights[k], rdm);
  }
  return rdm;
}

std::vector<double> fit_weights(const Model& model, const Matrix& basis, const Subjects& subjects,
                                const Counts& counts, const Context& context) {
  const Training training{subjects, counts, context};
  if (model.fit == Model::Fit::none) return {1};
  if (model.fit == Model::Fit::select) return best_single(basis, training);
  if (model.fit == Model::Fit::interpolate) return best_mixture(basis, training);
  return best_weights(model, basis, training);
}

std::vector<double> fit(const Model& model, const MatrixView& data, std::string_view method,
                        const std::vector<size_t>& conditions, const ComparisonSettings& settings,
                        const Options& options) {
  check_model(model);
  if (model.fit == Model::Fit::custom) refuse("a custom model has no weights to fit");
  return run_fit({model.basis}, data, method, conditions, settings, options,
                 [&](const Problem& problem, const Training& training) {
                   return fit_weights(model, problem.bases[0], training.subjects, training.counts,
                                      training.context);
                 });
}

std::vector<double> fit_parameters(const Prediction& predict, size_t count, double ridge,
                                   const MatrixView& data, std::string_view method,
                                   const std::vector<size_t>& conditions,
                                   const ComparisonSettings& settings, const Options& options) {
  constexpr size_t kRandomStarts = 4;
  if (count == 0) refuse("the model has no parameter to fit");
  check_ridge(ridge);
  const auto search = [&](const Problem& problem, const Training& training) {
    const Landscape landscape = [&](std::span<const double> theta) {
      const std::vector<double> rdm = predict(theta);
      return covers(rdm, problem, training.subjects.selection())
                 ? training.merit(rdm) - ridge * squared_norm(theta)
                 : -kInfinity;
    };
    std::vector<double> start(count, 1);
    Vertex best{start, -kInfinity};
    Random random(0);
    for (size_t run = 0; run <= kRandomStarts; ++run) {
      Vertex found = climb(landscape, start, 0.25, training.tolerance(), training.context);
      if (found.value > best.value) best = std::move(found);
      for (double& value : start) value = random.uniform();
    }
    if (best.value == -kInfinity)
      refuse(
          "the model has no score at any parameters that were tried; check that it predicts an RDM "
          "that is finite and not constant");
    return best.point;
  };
  return run_fit({}, data, method, conditions, settings, options, search);
}

}  // namespace similis::rdm
