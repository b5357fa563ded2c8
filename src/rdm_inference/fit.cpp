#include "rdm_inference/fit.hpp"

#include <cmath>
#include <numeric>

#include "linalg/lapack.hpp"
#include "representation/cached_matrix.hpp"

namespace similis::rdm {
namespace {

/// J θ = g, with the basis at unit norm, so that J is well scaled.
struct NormalEquations {
  Matrix products;
  std::vector<double> targets;

  /// Solves for the free weights, and leaves the others at 0.
  [[nodiscard]] std::vector<double> solve(const std::vector<size_t>& free,
                                          const Context& context) const {
    const size_t size = free.size();
    const auto solved = solve_positive_definite(
        Matrix::of(size, size, context,
                   [&](size_t a, size_t b) { return products(free[a], free[b]); }),
        Matrix::of(size, 1, context, [&](size_t a, size_t) { return targets[free[a]]; }), 1e-13,
        context);
    if (!solved)
      throw Undefined(
          "the RDMs of the basis are linearly dependent; give a ridge_weight, or drop one");
    std::vector<double> weights(targets.size());
    for (size_t a = 0; a < size; ++a) weights[free[a]] = (*solved)(a, 0);
    return weights;
  }
};

/// Lawson and Hanson's active set.
std::vector<double> solve_nonnegative(const NormalEquations& equations, const Context& context) {
  const size_t size = equations.targets.size();
  const double enough = 1e-12 * std::sqrt(squared_norm(equations.targets));
  std::vector<double> weights(size);
  std::vector<size_t> free;
  for (size_t round = 0; round < 10 * size; ++round) {
    std::vector<double> slopes(size);
    for (size_t k = 0; k < size; ++k)
      slopes[k] =
          weights[k] > 0 ? 0 : equations.targets[k] - dot(equations.products.row(k), weights);
    const auto steepest = std::ranges::max_element(slopes);
    if (*steepest <= enough) break;
    free.push_back(static_cast<size_t>(steepest - slopes.begin()));
    for (bool blocked = true; blocked && !free.empty();) {
      const std::vector<double> trial = equations.solve(free, context);
      double step = 1;
      size_t blocker = size;
      for (const size_t k : free) {
        const double limit =
            trial[k] > 0 ? 2 : weights[k] / std::max(weights[k] - trial[k], 1e-300);
        if (limit > step) continue;
        step = limit;
        blocker = k;
      }
      for (const size_t k : free)
        weights[k] = k == blocker ? 0 : std::max(0.0, weights[k] + step * (trial[k] - weights[k]));
      std::erase_if(free, [&](size_t k) { return weights[k] == 0; });
      blocked = blocker < size;
    }
  }
  return weights;
}

std::vector<double> select_best(const Matrix& basis, const Subjects& subjects, const Counts& counts,
                                const Context& context) {
  const Scorer& scorer = subjects.scorer();
  const double sign = scorer.method().closer == Direction::higher ? 1 : -1;
  std::vector<double> scores;
  for (size_t k = 0; k < basis.rows(); ++k)
    scores.push_back(std::fmax(
        -kInfinity,
        sign * subjects.mean_score(scorer.select(basis.row(k), Scorer::Role::model, context),
                                   counts, context)));
  std::vector<double> weights(basis.rows());
  weights.begin()[std::ranges::max_element(scores) - scores.begin()] = 1;
  return weights;
}

}  // namespace

void check_model(const Model& model, const Method& method) {
  if (model.fit == Model::Fit::none && model.basis.rows != 1)
    refuse("a fixed model is one RDM, not ", model.basis.rows);
  if (!(model.ridge >= 0 && model.ridge < kInfinity))
    refuse("ridge_weight must be a number of at least 0, not ", model.ridge);
  if (model.fit >= Model::Fit::weights && method.preparation != Preparation::unit_vector)
    refuse("weights can be fitted for cosine, corr, cosine_cov and corr_cov, but not for ",
           method.name);
}

std::vector<double> fit_weights(const Model& model, const Matrix& basis, const Subjects& subjects,
                                const Counts& counts, const Context& context) {
  if (model.fit == Model::Fit::none) return {1};
  if (model.fit == Model::Fit::select) return select_best(basis, subjects, counts, context);
  const Scorer& scorer = subjects.scorer();
  const size_t size = basis.rows();
  std::vector<Prepared> units;
  std::vector<double> norms;
  std::vector<size_t> all;
  for (size_t k = 0; k < size; ++k) {
    const Prepared& unit =
        units.emplace_back(scorer.select(basis.row(k), Scorer::Role::data, context));
    norms.push_back(unit.degenerate ? 1 : unit.norm);
    all.push_back(k);
  }
  const Buffer<double> pooled = subjects.pool(counts, context);
  // The pool of the plain methods has unit mean square, not unit norm.
  const std::vector<double>& weights = subjects.selection().weights;
  const double entries = scorer.method().product.whitened ? 1
                         : weights.empty()                ? real(pooled.size())
                                                          : sum_of(weights);
  const double factor = std::sqrt(entries) / std::accumulate(counts.begin(), counts.end(), 0.0);
  NormalEquations equations{Matrix::of(size, size, context,
                                       [&](size_t a, size_t b) {
                                         return dot(units[a].summand, units[b].dual) +
                                                (a == b ? model.ridge / (norms[a] * norms[a]) : 0);
                                       }),
                            {}};
  for (const Prepared& unit : units) equations.targets.push_back(factor * dot(pooled, unit.dual));
  std::vector<double> theta = model.fit == Model::Fit::weights
                                  ? equations.solve(all, context)
                                  : solve_nonnegative(equations, context);
  for (size_t k = 0; k < size; ++k) theta[k] /= norms[k];
  return theta;
}

std::vector<double> fit(const Model& model, const MatrixView& data, std::string_view method,
                        const std::vector<size_t>& conditions, const ComparisonSettings& settings) {
  const Options options;
  Call call(options);
  const Context context = Context(call).serial();
  const Problem problem({model.basis}, data, method, settings, context);
  check_model(model, problem.method);
  Counts counts(problem.conditions, conditions.empty() ? 1 : 0);
  for (const size_t condition : conditions) {
    if (condition >= counts.size())
      refuse("there is no condition ", condition, " among ", counts.size());
    ++counts[condition];
  }
  try {
    const Counts everyone(data.rows, 1);
    return fit_weights(model, problem.bases[0], Subjects(problem, counts, everyone, context),
                       everyone, context);
  } catch (const Undefined& undefined) {
    refuse(undefined.what());
  }
}

}  // namespace similis::rdm
