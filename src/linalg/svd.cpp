#include "linalg/svd.hpp"

#include <cmath>

#include "linalg/bidiagonal.hpp"
#include "linalg/tridiagonal.hpp"

namespace similis {
namespace {

/// Dead units leave zero rows and columns, whose null directions would rule out the Gram matrix.
struct LiveLines {
  explicit LiveLines(const Matrix& matrix) {
    std::vector<double> column_sizes(matrix.columns());
    for (size_t i = 0; i < matrix.rows(); ++i) {
      const std::span<const double> row = matrix.row(i);
      for (size_t j = 0; j < row.size(); ++j) column_sizes[j] += std::abs(row[j]);
      if (std::ranges::any_of(row, [](double x) { return x != 0; })) rows.push_back(i);
    }
    for (size_t j = 0; j < matrix.columns(); ++j) {
      if (column_sizes[j] > 0) columns.push_back(j);
    }
  }

  std::vector<size_t> rows;
  std::vector<size_t> columns;
};

std::vector<double> reciprocals(std::vector<double> values) {
  for (double& value : values) value = 1 / value;
  return values;
}

std::optional<Svd> tall_svd_from_gram(const Matrix& matrix, const std::vector<size_t>& live,
                                      const Context& context) {
  const Matrix gram = multiply_by_own_transpose(transposed(matrix), context);
  std::optional<Svd> svd =
      svd_from_gram(Matrix::of(live.size(), live.size(), context,
                               [&](size_t i, size_t j) { return gram(live[i], live[j]); }),
                    0, context);
  if (!svd) return svd;
  Matrix vectors(matrix.columns(), live.size(), context);
  for (size_t i = 0; i < live.size(); ++i)
    std::ranges::copy(svd->left.row(i), vectors.row(live[i]).begin());
  svd->left = multiply(matrix, vectors.weighted(reciprocals(svd->values), context), context);
  svd->right = vectors.transpose(context);
  return svd;
}

std::optional<Svd> wide_svd_from_gram(const Matrix& matrix, bool centred, const Context& context) {
  std::optional<Svd> svd =
      svd_from_gram(multiply_by_own_transpose(matrix, context), centred ? 1 : 0, context);
  if (!svd) return svd;
  svd->right =
      multiply(transposed(svd->left.weighted(reciprocals(svd->values), context)), matrix, context);
  return svd;
}

struct SumOfRoots {
  double total = 0;
  double error = 0;  ///< from the rounding of the eigenvalues
};

SumOfRoots sum_roots_of_eigenvalues(Matrix gram, const Context& context) {
  constexpr size_t kLeastForOwnReduction = 32;
  if (gram.rows() >= kLeastForOwnReduction) {
    // Two shifts by a few roundings show what rounding does, and extrapolate to none.
    const Tridiagonal reduced(gram, context);
    const double shift = 2 * kEpsilon * reduced.bound();
    const double once = reduced.sum_of_roots(shift);
    const double change = reduced.sum_of_roots(2 * shift) - once;
    return {once - change, change / 2};
  }
  const std::vector<double> squares = eigenvalues(gram, false, context);
  const double noise = kEpsilon * squares.back();
  SumOfRoots sum;
  for (const double square : squares) {
    const double value = std::sqrt(std::max(square, 0.0));
    sum.total += value;
    sum.error += noise / (2 * value + std::sqrt(noise));
  }
  return sum;
}

double nuclear_norm_within(double most_error, const Matrix& matrix, const Context& context) {
  const LiveLines live(matrix);
  if (live.rows.empty()) return 0;
  if (live.rows.size() * live.columns.size() < matrix.size()) {
    return nuclear_norm_within(
        most_error,
        Matrix::of(live.rows.size(), live.columns.size(), context,
                   [&](size_t i, size_t j) { return matrix(live.rows[i], live.columns[j]); }),
        context);
  }
  const auto [total, error] = sum_roots_of_eigenvalues(
      multiply_by_own_transpose({matrix, matrix.rows() > matrix.columns()}, context), context);
  return error < most_error * total ? total : sum_of(singular_values(matrix, context));
}

}  // namespace

double nuclear_norm(const Matrix& matrix, const Context& context) {
  return nuclear_norm_within(1e-11, matrix, context);
}

double rough_nuclear_norm(const Matrix& matrix, const Context& context) {
  // A larger matrix leaves the cache, and an oblong one has a much smaller Gram matrix.
  constexpr size_t kMostEntries = size_t{1280} * 1280;
  const size_t shorter = std::min(matrix.rows(), matrix.columns());
  return matrix.size() <= kMostEntries && matrix.size() <= 2 * shorter * shorter
             ? nuclear_norm_in_single(matrix, context)
             : nuclear_norm_within(1e-7, matrix, context);
}

std::optional<Svd> svd_from_gram(Matrix gram, size_t known_zeros, const Context& context) {
  constexpr double kLeastRatioOfSquares = 1e-6;
  const size_t size = gram.rows();
  if (size <= known_zeros) return std::nullopt;
  const std::vector<double> squares = eigenvalues(gram, true, context);
  if (!(squares[known_zeros] > kLeastRatioOfSquares * squares.back())) return std::nullopt;
  Svd svd{Matrix::of(size, size - known_zeros, context,
                     [&](size_t i, size_t k) { return gram(size - 1 - k, i); }),
          {},
          {}};
  for (size_t k = size; k-- > known_zeros;) svd.values.push_back(std::sqrt(squares[k]));
  return svd;
}

size_t rank_of(std::span<const double> values, size_t rows, size_t columns) {
  return static_cast<size_t>(std::ranges::count_if(values, [&](double value) {
    return value > real(std::max(rows, columns)) * kEpsilon * values.front();
  }));
}

void truncate(Svd& svd, size_t rank, const Context& context) {
  if (rank >= svd.values.size()) return;
  svd.values.resize(rank);
  svd.left = Matrix::of(svd.left.rows(), rank, context, svd.left);
  svd.right = Matrix::of(rank, svd.right.columns(), context, svd.right);
}

Svd thin_svd(const Matrix& matrix, bool centred, const Context& context) {
  const size_t most = matrix.rows() - (centred ? 1 : 0);
  const std::vector<size_t> live = LiveLines(matrix).columns;
  std::optional<Svd> quick = live.size() <= most && matrix.columns() <= 2 * matrix.rows()
                                 ? tall_svd_from_gram(matrix, live, context)
                                 : wide_svd_from_gram(matrix, centred, context);
  if (quick) return std::move(*quick);
  context.checkpoint();
  Svd svd = decompose(matrix, context);
  truncate(svd, std::min(most, rank_of(svd.values, matrix.rows(), matrix.columns())), context);
  return svd;
}

void orthogonalise(std::span<double> vector, const Matrix& basis, size_t count) {
  for (int pass = 0; pass < 2; ++pass) {  // the second takes what rounding left of the first
    for (size_t k = 0; k < count; ++k) add_scaled(basis.row(k), -dot(basis.row(k), vector), vector);
  }
}

}  // namespace similis
