// The covariance of the noise between conditions (Diedrichsen et al., 2016).
#include "linalg/lapack.hpp"
#include "rdm/observations.hpp"
#include "support/text.hpp"

namespace similis::rdm {
namespace {

Table covary_conditions(const MatrixView& measurements, const Design& design,
                        const std::optional<MatrixView>& noise, const Context& context) {
  Matrix values = read_finite(measurements, "the measurements", false, context);
  remove_offset(values);
  const Grouping conditions(design.conditions, values.rows(), "conditions");
  const Grouping folds(design.folds.empty() ? count_repeats(conditions) : design.folds,
                       values.rows(), "folds");
  const size_t n = conditions.sizes.size();
  const size_t p = values.columns();
  Matrix present(n, folds.sizes.size(), context);
  for (size_t row = 0; row < values.rows(); ++row)
    present(conditions.of_row[row], folds.of_row[row]) = 1;
  const Matrix shared = multiply_by_own_transpose(present, context);
  if (std::ranges::max(shared) < 2)
    refuse(
        "no condition was measured in 2 folds, and noise is estimated from how a condition varies "
        "between folds");
  const auto patterns_in = [&](size_t fold) {
    return group_means(values, conditions, context,
                       [&](size_t row) { return folds.of_row[row] == fold; });
  };
  Matrix means(n, p, context);
  for (size_t fold = 0; fold < present.columns(); ++fold) {
    const Matrix patterns = patterns_in(fold);
    for (size_t i = 0; i < n; ++i) add_scaled(patterns.row(i), 1 / shared(i, i), means.row(i));
  }
  std::optional<NoisePrecision> precision;
  if (noise) precision.emplace(*noise, p, context);
  Matrix scatter(n, n, context);
  for (size_t fold = 0; fold < present.columns(); ++fold) {
    context.checkpoint();
    Matrix residuals = patterns_in(fold);
    for (size_t i = 0; i < n; ++i) add_scaled(means.row(i), -present(i, fold), residuals.row(i));
    add_product(precision ? precision->apply(residuals, context) : residuals.copy(context),
                transposed(residuals), scatter.begin(), context);
  }
  return read_table(*own_matrix(Matrix::of(n, n, context, [&](size_t i, size_t j) {
    // What is left of the shared folds once both means are taken out: F − 1 if all F are shared.
    const double both = shared(i, j);
    const double freedom =
        both * (1 - 1 / shared(i, i) - 1 / shared(j, j) + both / (shared(i, i) * shared(j, j)));
    return freedom > 1e-9 ? (scatter(i, j) + scatter(j, i)) / (2 * freedom * real(p)) : kNaN;
  })));
}

}  // namespace

Table condition_covariance(const MatrixView& measurements, const Design& design,
                           const std::optional<MatrixView>& noise, const Options& options) {
  return run_estimator(measurements, options, [&](const Context& context) {
    return covary_conditions(measurements, design, noise, context);
  });
}

}  // namespace similis::rdm
