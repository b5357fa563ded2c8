// With f = λ/(σ² + λ), the residuals of the fit are MB for M = N + U diag(f) Uᵀ, where N projects
// on what no fit reaches, and the error is Σ ‖row i of MB‖² / Mᵢᵢ². Only those row norms take a
// large product, so penalties are tried in a promising order, and bounds rule most of them out
// unseen.
#include "measures/predictivity/leave_one_out.hpp"

#include <cmath>

#include "linalg/lapack.hpp"

namespace similis {
namespace {

struct Penalty {
  double lambda;
  std::vector<double> shrinkage;         ///< f
  std::vector<double> weights;           ///< 1/Mᵢᵢ²
  double squared_residual;               ///< ‖MB‖²
  std::vector<double> row_squares = {};  ///< of MB, once it has been tried

  /// The error if every row had the same residual.
  [[nodiscard]] double estimate() const { return squared_residual * sum_of(weights); }
};

/// The diagonal of N. Rounding in a row that is fitted exactly would swamp the small penalties, so
/// all of such a row counts as 0.
std::vector<double> unreached_diagonal(const Matrix& left, bool intercept) {
  std::vector<double> diagonal(left.rows());
  if (left.columns() + (intercept ? 1 : 0) >= left.rows()) return diagonal;
  for (size_t i = 0; i < left.rows(); ++i) {
    const double own = 1 - (intercept ? 1 / real(left.rows()) : 0) - squared_norm(left.row(i));
    diagonal[i] = own < 1e-9 ? 0 : own;
  }
  return diagonal;
}

/// NB, from B, which is centred if there is an intercept, and UᵀB.
Matrix unreached_part(Matrix targets, const Matrix& left, Factor projected,
                      std::span<const double> diagonal, const Context& context) {
  if (sum_of(diagonal) > 0) add_product(left, projected, targets.begin(), context, -1);
  for (size_t i = 0; i < diagonal.size(); ++i) {
    if (diagonal[i] == 0) std::ranges::fill(targets.row(i), 0);
  }
  return targets;
}

/// What X alone decides of each penalty.
std::vector<Penalty> list_penalties(const SplitBasis& basis, std::span<const double> diagonal) {
  std::vector<Penalty> all;
  for (size_t index = 0; index < kPenalties; ++index) {
    Penalty& penalty = all.emplace_back(Penalty{penalty_at(index), {}, {}, 0});
    const double lambda = scaled_penalty(penalty.lambda, basis.scale);
    for (const double value : basis.values)
      penalty.shrinkage.push_back(lambda / (value * value + lambda));
  }
  std::vector<double> squares(basis.values.size());
  for (size_t i = 0; i < basis.left.rows(); ++i) {
    std::ranges::transform(basis.left.row(i), squares.begin(), [](double u) { return u * u; });
    for (Penalty& penalty : all) {
      const double own = diagonal[i] + dot(squares, penalty.shrinkage);
      penalty.weights.push_back(1 / (own * own));
    }
  }
  return all;
}

class LeaveOneOut {
 public:
  LeaveOneOut(const Training& training, bool intercept, const Context& context)
      : training_(training),
        context_(context),
        diagonal_(unreached_diagonal(training.basis.left, intercept)),
        unreached_(unreached_part(training.targets.copy(context), training.basis.left,
                                  training.projected, diagonal_, context)) {
    for (size_t k = 0; k < training.projected.rows(); ++k)
      energies_.push_back(squared_norm(training.projected.row(k)));
  }

  [[nodiscard]] std::vector<Penalty> penalties() const {
    std::vector<Penalty> all = list_penalties(training_.basis, diagonal_);
    const double unreached_square = squared_norm(unreached_);
    for (Penalty& penalty : all) {
      penalty.squared_residual = unreached_square;
      for (size_t k = 0; k < energies_.size(); ++k)
        penalty.squared_residual += penalty.shrinkage[k] * penalty.shrinkage[k] * energies_[k];
    }
    return all;
  }

  /// At most the error of `penalty`: by the triangle inequality, from the residuals of `tried`.
  [[nodiscard]] double bound(const Penalty& penalty, const Penalty& tried) const {
    double apart = 0;
    for (size_t k = 0; k < energies_.size(); ++k)
      apart += std::pow(penalty.shrinkage[k] - tried.shrinkage[k], 2) * energies_[k];
    const double root = std::sqrt(dot(penalty.weights, tried.row_squares)) -
                        std::sqrt(apart * std::ranges::max(penalty.weights));
    return root > 0 ? root * root : 0;
  }

  /// MB
  [[nodiscard]] Matrix residuals(const Penalty& penalty) const {
    Matrix residuals = unreached_.copy(context_);
    const Matrix& projected = training_.projected;
    add_product(
        training_.basis.left,
        Matrix::of(projected.rows(), projected.columns(), context_,
                   [&](size_t k, size_t j) { return penalty.shrinkage[k] * projected(k, j); }),
        residuals.begin(), context_);
    return residuals;
  }

  double error(Penalty& penalty) const {
    const Matrix rows = residuals(penalty);
    for (size_t i = 0; i < rows.rows(); ++i)
      penalty.row_squares.push_back(squared_norm(rows.row(i)));
    return dot(penalty.weights, penalty.row_squares);
  }

 private:
  const Training& training_;
  const Context& context_;
  std::vector<double> diagonal_;  ///< of N
  Matrix unreached_;              ///< NB
  std::vector<double> energies_;  ///< the squared row norms of UᵀB
};

}  // namespace

std::vector<double> ridge_factors(const SplitBasis& basis, double lambda) {
  lambda = scaled_penalty(lambda, basis.scale);
  std::vector<double> factors = basis.values;
  for (double& value : factors) value /= value * value + lambda;
  return factors;
}

double best_penalty(const Training& training, bool intercept, const Context& context) {
  constexpr double kRounding = 1e-9;
  const LeaveOneOut problem(training, intercept, context);
  std::vector<Penalty> penalties = problem.penalties();
  double least_error = kInfinity;
  double best = penalties.front().lambda;
  std::ranges::stable_sort(penalties, {}, &Penalty::estimate);
  for (Penalty& penalty : penalties) {
    double bound = penalty.squared_residual * std::ranges::min(penalty.weights);
    for (const Penalty& other : penalties) {
      if (!other.row_squares.empty()) bound = std::max(bound, problem.bound(penalty, other));
    }
    if (!(bound <= least_error * (1 + kRounding))) continue;
    const double error = problem.error(penalty);
    if (error < least_error || (error == least_error && penalty.lambda < best)) {
      least_error = error;
      best = penalty.lambda;
    }
  }
  return best;
}

std::vector<size_t> best_penalties(const Training& training, bool intercept,
                                   const Context& context) {
  const LeaveOneOut problem(training, intercept, context);
  const std::vector<Penalty> penalties = problem.penalties();
  std::vector<size_t> best(training.targets.columns());
  std::vector<double> least(best.size(), kInfinity);
  for (size_t index = 0; index < penalties.size(); ++index) {
    context.checkpoint();
    const Matrix residuals = problem.residuals(penalties[index]);
    std::vector<double> errors(best.size());
    for (size_t i = 0; i < residuals.rows(); ++i) {
      const double weight = penalties[index].weights[i];
      for (size_t j = 0; j < errors.size(); ++j)
        errors[j] += weight * residuals(i, j) * residuals(i, j);
    }
    for (size_t j = 0; j < errors.size(); ++j) {
      if (!(errors[j] < least[j])) continue;
      least[j] = errors[j];
      best[j] = index;
    }
  }
  return best;
}

Matrix error_forms(const SplitBasis& basis, bool intercept, const Context& context) {
  const Matrix& left = basis.left;
  const size_t m = left.rows();
  const std::vector<double> diagonal = unreached_diagonal(left, intercept);
  const Matrix unreached = unreached_part(
      Matrix::of(
          m, m, context,
          [&](size_t i, size_t j) { return (i == j ? 1 : 0) - (intercept ? 1 / real(m) : 0); }),
      left, transposed(left), diagonal, context);
  std::vector<Penalty> penalties = list_penalties(basis, diagonal);
  Matrix forms = Matrix::unfilled(penalties.size(), m * (m + 1) / 2, context);
  context.with_scratch(3 * real(m * m * sizeof(double)))
      .for_each(penalties.size(), [&](size_t k, size_t) {
        Penalty& penalty = penalties[k];
        for (double& f : penalty.shrinkage) f = std::sqrt(f);
        Matrix weighted =
            multiply_by_own_transpose(left.weighted(penalty.shrinkage, context), context);
        add_scaled(unreached, 1, weighted);
        for (size_t i = 0; i < m; ++i) {
          const double factor = std::sqrt(penalty.weights[i]);
          for (double& entry : weighted.row(i)) entry *= factor;
        }
        const Matrix form = multiply_by_own_transpose(transposed(weighted), context);
        double* out = forms.row(k).data();
        for (size_t i = 0; i < m; ++i) {
          for (size_t j = 0; j <= i; ++j) *out++ = (j < i ? 2 : 1) * form(i, j);
        }
      });
  return forms;
}

}  // namespace similis
