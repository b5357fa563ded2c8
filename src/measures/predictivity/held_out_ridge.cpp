#include "measures/predictivity/held_out_ridge.hpp"

#include "linalg/lapack.hpp"
#include "measures/predictivity/leave_one_out.hpp"

namespace similis {

HeldOutRidge::HeldOutRidge(const CachedMatrix& x, const Targets& targets, Origin origin,
                           double lambda, const Context& context)
    : components_(x.get(Decompose{origin}, context)),
      targets_(&targets),
      residuals_(targets.all_rows(context)) {
  const bool intercept = origin == Origin::mean;
  const bool reaches_all = components_->values.size() + (intercept ? 1 : 0) == x.rows();
  lambda = scaled_penalty(lambda, components_->scale);
  for (const double value : components_->values)
    weights_.push_back((reaches_all ? 1 : -value * value) / (value * value + lambda));
  if (reaches_all) {
    // M/λ, which also exists at λ = 0, brought to a diagonal of about 1.
    const double mean = sum_of(weights_) / real(weights_.size());
    for (double& weight : weights_) weight /= mean;
  } else {
    identity_ = 1;
    constant_ = intercept ? -1 / real(x.rows()) : 0;
  }
  if (intercept) centre(residuals_);
  const Matrix projected = multiply(transposed(components_->left), residuals_, context);
  if (reaches_all) std::ranges::fill(residuals_, 0);
  add_product(components_->left.weighted(weights_, context), projected, residuals_.begin(),
              context);
}

std::optional<Prediction> HeldOutRidge::predict(const Split& split, bool alone,
                                                const Context& context) const {
  constexpr double kLeastPivot = 1e-3;
  constexpr double kLeastVariation = 1e-4;  // of a prediction, beside that of its target
  const auto test_rows = [&](const Matrix& all) {
    return Matrix::of(split.test.size(), all.columns(), context,
                      [&](size_t i, size_t j) { return all(split.test[i], j); });
  };
  const Matrix left = test_rows(components_->left);
  Matrix block = multiply(left.weighted(weights_, context), transposed(left), context);
  for (double& entry : block) entry += constant_;
  for (size_t i = 0; i < block.rows(); ++i) block(i, i) += identity_;
  const std::optional<Matrix> errors =
      solve_positive_definite(std::move(block), test_rows(residuals_), kLeastPivot, context);
  if (!errors) return std::nullopt;
  Matrix predicted = targets_->rows(split.test, context);
  const std::vector<simd::Bounds> before = column_bounds(predicted);
  add_scaled(*errors, -1, predicted);
  const std::vector<simd::Bounds> after = column_bounds(predicted);
  for (size_t j = 0; alone && j < after.size(); ++j) {
    if (after[j].greatest - after[j].least <
        kLeastVariation * (before[j].greatest - before[j].least))
      return std::nullopt;
  }
  return Prediction{std::move(predicted), std::vector<double>(after.size())};
}

}  // namespace similis
