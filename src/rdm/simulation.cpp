#include <cmath>

#include <similis/rdm_simulation.hpp>

#include "linalg/lapack.hpp"
#include "rdm/condensed.hpp"
#include "rdm/observations.hpp"
#include "support/random.hpp"
#include "support/text.hpp"

namespace similis::rdm {
namespace {

/// RᵀR is the covariance without its negative eigenvalues.
struct CovarianceRoot {
  CovarianceRoot(const MatrixView& covariance, size_t size, const char* of,
                 const Context& context) {
    if (covariance.rows != size || covariance.columns != size)
      refuse("the covariance of ", size, " ", of, " must be ", size, " × ", size, ", not ",
             covariance.rows, " × ", covariance.columns);
    Matrix vectors = read_finite(covariance, concat("the covariances of the ", of), false, context);
    const double slack = 1e-6 * std::ranges::max(vectors);
    for_each_pair(size, [&](size_t, size_t i, size_t j) {
      if (std::abs(vectors(i, j) - vectors(j, i)) > std::abs(slack))
        refuse("the covariance of the ", of, " is not symmetric at (", i, ", ", j, ")");
    });
    const std::vector<double> values = eigenvalues(vectors, true, context);
    const double noise = 16 * real(size) * kEpsilon * std::max(-values.front(), values.back());
    double total = 0;
    for (const double value : values) total += std::abs(value);
    for (const double value : values) negative_share += value < -noise ? -value / total : 0;
    const auto first =
        static_cast<size_t>(std::ranges::upper_bound(values, noise) - values.begin());
    // A covariance of 0 keeps one row, of zeros, so that no product is empty.
    root = first == size ? Matrix(1, size, context)
                         : Matrix::of(size - first, size, context, [&](size_t k, size_t j) {
                             return std::sqrt(values[first + k]) * vectors(first + k, j);
                           });
  }

  Matrix root;
  double negative_share = 0;
};

/// The nearest rows that are orthogonal, each with a mean square of 1.
Matrix whiten_rows(const Matrix& rows, const Context& context) {
  const Svd svd = decompose(rows, context);
  const std::vector lengths(svd.values.size(), std::sqrt(real(rows.columns())));
  return multiply(svd.left.weighted(lengths, context), svd.right, context);
}

}  // namespace

Table second_moments(const MatrixView& rdm) {
  if (rdm.rows != 1) refuse("second moments are those of one RDM, not of ", rdm.rows);
  const Options options;
  Call call(options);
  const Context context(call);
  return read_table(
      *own_matrix(centred_kernel(read_finite(rdm, "the RDM's entries", false, context), context)));
}

DrawnMatrices draw_normal(const NormalMatrices& wanted, const Options& options) {
  const size_t rows = wanted.shape.rows;
  const size_t columns = wanted.shape.columns;
  if (rows == 0 || columns == 0) refuse("cannot draw a matrix of ", rows, " × ", columns);
  Call call(options);
  const Context context(call);
  context.require(real(wanted.count) * real(rows) * real(columns) * sizeof(double));
  std::optional<CovarianceRoot> left;
  std::optional<CovarianceRoot> right;
  if (wanted.row_covariance) left.emplace(*wanted.row_covariance, rows, "rows", context);
  if (wanted.column_covariance)
    right.emplace(*wanted.column_covariance, columns, "channels", context);
  if (right && right->negative_share > 1e-6)
    refuse(
        "the covariance of the channels has a negative eigenvalue, which no covariance can have");
  const size_t height = left ? left->root.rows() : rows;
  const size_t width = right ? right->root.rows() : columns;
  if (wanted.exact && width < height)
    refuse("an exact signal of rank ", height, " needs as many independent channels, not ", width);
  DrawnMatrices drawn{
      {wanted.count * rows, columns, std::vector(wanted.count * rows * columns, 0.0)},
      left ? left->negative_share : 0};
  for (size_t k = 0; k < wanted.count; ++k) {
    context.checkpoint();
    Random random(wanted.seed, k);
    Matrix values =
        Matrix::of(height, width, context, [&](size_t, size_t) { return random.normal(); });
    if (right) values = multiply(values, right->root, context);
    if (wanted.exact) values = whiten_rows(values, context);
    if (left) values = multiply(transposed(left->root), values, context);
    std::ranges::copy(values, &drawn.values.values[k * rows * columns]);
    context.advance(1 / real(wanted.count));
  }
  call.finish();
  return drawn;
}

}  // namespace similis::rdm
