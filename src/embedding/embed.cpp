#include <cmath>
#include <random>
#include <utility>

#include <similis/embed.hpp>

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

/// Returns the squared error of a map that has a row for each axis, and writes its Guttman
/// transform, whose error is no larger. Each pair is visited once.
double improve_map(const Matrix& distances, const Matrix& axes, Matrix& next,
                   const Context& context) {
  const size_t n = axes.columns();
  Matrix scratch(axes.rows() + 2, n, context);
  std::ranges::fill(next, 0);
  double error = 0;
  for (size_t i = 1; i < n; ++i) {
    const std::span<double> pulls = scratch.row(axes.rows()).first(i);
    const std::span<double> misses = scratch.row(axes.rows() + 1).first(i);
    const std::span<const double> wanted = distances.row(i);
    std::ranges::fill(pulls, 0);
    for (size_t k = 0; k < axes.rows(); ++k) {
      const std::span<const double> axis = axes.row(k);
      const std::span<double> offsets = scratch.row(k);
      const double own = axis[i];
      for (size_t j = 0; j < i; ++j) {
        offsets[j] = own - axis[j];
        pulls[j] += offsets[j] * offsets[j];
      }
    }
    for (size_t j = 0; j < i; ++j) {
      const double apart = std::sqrt(pulls[j]);
      misses[j] = apart - wanted[j];
      pulls[j] = wanted[j] / (apart + 1e-150);  // points that coincide have no offset to pull along
    }
    error += 2 * squared_norm(misses);
    for (size_t k = 0; k < axes.rows(); ++k) {
      const std::span<double> offsets = scratch.row(k).first(i);
      for (size_t j = 0; j < i; ++j) offsets[j] *= pulls[j];
      next(k, i) += sum_of(offsets) / real(n);
      add_scaled(offsets, -1 / real(n), next.row(k).first(i));
    }
  }
  return error;
}

/// SMACOF with Nesterov's momentum, which is dropped whenever it overshoots. It takes about the
/// square root of the plain method's steps. Returns the squared error of `axes`.
double refine_map(const Matrix& distances, Matrix& axes, const Context& context) {
  constexpr size_t kMostSteps = 400;
  Matrix improved = axes.copy(context);
  Matrix earlier = axes.copy(context);
  Matrix next = axes.copy(context);
  double error = improve_map(distances, axes, improved, context);
  for (size_t step = 0, run = 0; step < kMostSteps; ++step) {
    context.checkpoint();
    const double momentum = real(run) / real(run + 3);
    Matrix trial = Matrix::of(axes.rows(), axes.columns(), context, [&](size_t k, size_t i) {
      return improved(k, i) + momentum * (improved(k, i) - earlier(k, i));
    });
    const double trial_error = improve_map(distances, trial, next, context);
    const bool gains = trial_error < error * (1 - 1e-9);
    if (trial_error < error) {
      error = trial_error;
      axes = std::move(trial);
      std::swap(earlier, improved);
      std::swap(improved, next);
    }
    if (!gains && run == 0) break;
    run = gains ? run + 1 : 0;
  }
  return error;
}

}  // namespace

Embedding embed(const MatrixView& distances, size_t dimensions, const Options& options) {
  const size_t n = distances.rows;
  if (n == 0 || distances.columns != n)
    refuse("a map needs a square table of distances, not ", n, " × ", distances.columns);
  if (dimensions == 0 || dimensions > std::max<size_t>(n, 3))
    refuse("a map of ", n, " points has 1 to ", std::max<size_t>(n, 3), " dimensions, not ",
           dimensions);
  Call call(options);
  const Context context(call);
  Matrix wanted = read_matrix(*borrow_matrix(distances), context);
  for (const double entry : wanted) {
    if (!(entry >= 0 && entry < kInfinity)) refuse("a map needs finite distances ≥ 0, not ", entry);
  }
  const double scale = unit_scale(std::ranges::max(wanted));
  for (size_t i = 0; i < n; ++i) {
    for (size_t j = 0; j < i; ++j)
      wanted(i, j) = wanted(j, i) = (wanted(i, j) * scale + wanted(j, i) * scale) / 2;
    wanted(i, i) = 0;
  }
  Matrix axes = classical_scaling(wanted, dimensions, context).transpose(context);
  const double error = refine_map(wanted, axes, context);
  Matrix points = axes.transpose(context);
  points = multiply(
      points,
      leading_axes(multiply_by_own_transpose(transposed(points), context), dimensions, context)
          .directions,
      context);
  for (double& entry : points) entry /= scale;
  call.finish();
  return {{n, dimensions, {points.begin(), points.end()}},
          error > 0 ? std::sqrt(error / squared_norm(wanted)) : 0};
}

}  // namespace similis
