#include "embedding/scaling.hpp"

#include <algorithm>
#include <cmath>
#include <random>
#include <utility>

#include "linalg/lapack.hpp"
#include "linalg/svd.hpp"
#include "representation/scaled_reader.hpp"

namespace similis {
namespace {

struct Axes {
  Matrix directions;
  std::vector<double> eigenvalues;
};

/// The leading eigenvectors of a symmetric matrix, as columns, each with its largest entry
/// positive.
Axes leading_axes(Matrix matrix, size_t count, const Context& context) {
  const size_t n = matrix.rows();
  std::vector<double> values = eigenvalues(matrix, true, context);
  std::ranges::reverse(values);
  values.resize(count);
  Matrix axes(n, count, context);
  for (size_t k = 0; k < std::min(count, n); ++k) {
    const std::span<const double> axis = matrix.row(n - 1 - k);
    const double largest = std::ranges::max(axis, {}, [](double entry) { return std::abs(entry); });
    for (size_t i = 0; i < n; ++i) axes(i, k) = std::copysign(1, largest) * axis[i];
  }
  return {std::move(axes), std::move(values)};
}

/// About the same in O(n²) time, from the matrix's restriction to a block Krylov space. A block
/// finds repeated eigenvalues, which a single vector would not.
Axes leading_axes_of_large(const Matrix& matrix, size_t count, size_t block, size_t size,
                           const Context& context) {
  const size_t n = matrix.rows();
  Matrix basis(size, n, context);
  Matrix images(size, n, context);
  std::mt19937 engine(0);  // any start will do that no eigenvector is orthogonal to
  for (size_t k = 0; k < size; ++k) {
    context.checkpoint();
    const std::span<double> next = basis.row(k);
    if (k >= block) std::ranges::copy(images.row(k - block), next.begin());
    for (size_t i = 0; i < n && k < block; ++i)
      next[i] = std::ldexp(static_cast<double>(engine()), -32) - 0.5;
    const double before = std::sqrt(squared_norm(next));
    orthogonalise(next, basis, k);
    const double length = std::sqrt(squared_norm(next));
    // Points in few dimensions exhaust the space, and leave only rounding.
    for (double& entry : next) entry = length > 1e-10 * before ? entry / length : 0;
    for (size_t i = 0; i < n; ++i) images(k, i) = dot(matrix.row(i), next);
  }
  Axes small = leading_axes(multiply(basis, transposed(images), context), count, context);
  return {multiply(transposed(basis), small.directions, context), std::move(small.eigenvalues)};
}

}  // namespace

void check_map_shape(const MatrixView& distances, size_t dimensions) {
  const size_t n = distances.rows;
  if (n == 0 || distances.columns != n)
    refuse("a map needs a square table of distances, not ", n, " × ", distances.columns);
  if (dimensions == 0 || dimensions > std::max<size_t>(n, 3))
    refuse("a map of ", n, " points has 1 to ", std::max<size_t>(n, 3), " dimensions, not ",
           dimensions);
}

PairTable as_pair_table(Matrix entries, const char* name, const Context& context) {
  for (const double entry : entries) {
    if (!(entry >= 0 && entry < kInfinity))
      refuse("a map needs finite ", name, " ≥ 0, not ", entry);
  }
  const double scale = unit_scale(std::ranges::max(entries));
  for (size_t i = 0; i < entries.rows(); ++i) {
    context.checkpoint();
    for (size_t j = 0; j < i; ++j)
      entries(i, j) = entries(j, i) = (entries(i, j) * scale + entries(j, i) * scale) / 2;
    entries(i, i) = 0;
  }
  return {std::move(entries), scale};
}

PairTable read_pair_table(const MatrixView& entries, const char* name, const Context& context) {
  return as_pair_table(read_matrix(*borrow_matrix(entries), context), name, context);
}

Matrix classical_scaling(const Matrix& distances, size_t dimensions, const Context& context) {
  const size_t n = distances.rows();
  std::vector<double> means(n);
  for (size_t i = 0; i < n; ++i) means[i] = squared_norm(distances.row(i)) / real(n);
  const double mean = sum_of(means) / real(n);
  Matrix products = Matrix::of(n, n, context, [&](size_t i, size_t j) {
    return (means[i] + means[j] - mean - distances(i, j) * distances(i, j)) / 2;
  });
  const size_t block = dimensions + 2;
  const size_t size = 20 * block;
  auto [axes, lengths] = n > 4 * size
                             ? leading_axes_of_large(products, dimensions, block, size, context)
                             : leading_axes(std::move(products), dimensions, context);
  for (double& length : lengths) length = std::sqrt(std::max(length, 0.0));
  return axes.weighted(lengths, context);
}

Table upright_map(const Matrix& points, double scale, const Context& context) {
  const Axes axes = leading_axes(multiply_by_own_transpose(transposed(points), context),
                                 points.columns(), context);
  Matrix turned = multiply(points, axes.directions, context);
  for (double& entry : turned) entry /= scale;
  return {turned.rows(), turned.columns(), {turned.begin(), turned.end()}};
}

void shorten_paths(Matrix& lengths, const Context& context) {
  const size_t n = lengths.rows();
  for (size_t via = 0; via < n; ++via) {
    context.checkpoint();
    const std::span<const double> onward = lengths.row(via);
    for (size_t i = 0; i < n; ++i) {
      const std::span<double> direct = lengths.row(i);
      const double first = direct[via];
      if (std::isinf(first)) continue;
      for (size_t j = 0; j < n; ++j) direct[j] = std::min(direct[j], first + onward[j]);
    }
  }
}

}  // namespace similis
