// With f = λ/(σ² + λ), the residuals of the fit are MB for M = N + U diag(f) Uᵀ, where N projects
// on what no fit reaches, and the error is Σ ‖row i of MB‖² / Mᵢᵢ². Only those row norms take a
// large product, so penalties are tried in a promising order, and bounds rule most of them out
// unseen.
#include "measures/predictivity/leave_one_out.hpp"

#include <cmath>

#include "linalg/lapack.hpp"

namespace similis {
namespace {

constexpr int kLargestPower = 8;

struct Penalty {
  double lambda;
  std::vector<double> shrinkage;         ///< f
  std::vector<double> weights;           ///< 1/Mᵢᵢ²
  double squared_residual;               ///< ‖MB‖²
  std::vector<double> row_squares = {};  ///< of MB, once it has been tried

  /// The error if every row had the same residual.
  [[nodiscard]] double estimate() const { return squared_residual * sum_of(weights); }
};

class LeaveOneOut {
 public:
  LeaveOneOut(const Training& training, bool intercept, const Context& context)
      : training_(training), context_(context), unreached_(training.targets.copy(context)) {
    const Matrix& left = training.basis.left;
    const size_t rows = left.rows();
    const bool reaches_all = left.columns() + (intercept ? 1 : 0) >= rows;
    if (!reaches_all) add_product(left, training.projected, unreached_.begin(), context, -1);
    for (size_t i = 0; i < rows; ++i) {
      const double own = 1 - (intercept ? 1 / real(rows) : 0) - squared_norm(left.row(i));
      // Rounding in a row that is fitted exactly would swamp the small penalties.
      const bool is_exact = reaches_all || own < 1e-9;
      if (is_exact) std::ranges::fill(unreached_.row(i), 0);
      unreached_diagonal_.push_back(is_exact ? 0 : own);
    }
    unreached_square_ = squared_norm(unreached_);
    for (size_t k = 0; k < left.columns(); ++k)
      energies_.push_back(squared_norm(training.projected.row(k)));
  }

  [[nodiscard]] std::vector<Penalty> penalties() const {
    const SplitBasis& basis = training_.basis;
    std::vector<Penalty> all;
    for (int power = -kLargestPower; power <= kLargestPower; ++power) {
      Penalty& penalty =
          all.emplace_back(Penalty{std::pow(10.0, power), {}, {}, unreached_square_});
      const double lambda = scaled_penalty(penalty.lambda, basis.scale);
      for (size_t k = 0; k < basis.values.size(); ++k) {
        const double f =
            penalty.shrinkage.emplace_back(lambda / (basis.values[k] * basis.values[k] + lambda));
        penalty.squared_residual += f * f * energies_[k];
      }
    }
    std::vector<double> squares(basis.values.size());
    for (size_t i = 0; i < basis.left.rows(); ++i) {
      std::ranges::transform(basis.left.row(i), squares.begin(), [](double u) { return u * u; });
      for (Penalty& penalty : all) {
        const double own = unreached_diagonal_[i] + dot(squares, penalty.shrinkage);
        penalty.weights.push_back(1 / (own * own));
      }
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

  double error(Penalty& penalty) const {
    Matrix residuals = unreached_.copy(context_);
    const Matrix& projected = training_.projected;
    add_product(
        training_.basis.left,
        Matrix::of(projected.rows(), projected.columns(), context_,
                   [&](size_t k, size_t j) { return penalty.shrinkage[k] * projected(k, j); }),
        residuals.begin(), context_);
    for (size_t i = 0; i < residuals.rows(); ++i)
      penalty.row_squares.push_back(squared_norm(residuals.row(i)));
    return dot(penalty.weights, penalty.row_squares);
  }

 private:
  const Training& training_;
  const Context& context_;
  Matrix unreached_;  ///< NB
  std::vector<double> unreached_diagonal_;
  double unreached_square_;
  std::vector<double> energies_;  ///< the squared row norms of UᵀB
};

}  // namespace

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

}  // namespace similis
