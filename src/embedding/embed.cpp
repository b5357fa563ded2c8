#include <cmath>
#include <utility>

#include <similis/embed.hpp>

#include "linalg/lapack.hpp"
#include "representation/scaled_reader.hpp"
#include "representation/split.hpp"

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

Matrix classical_scaling(const Matrix& distances, size_t dimensions, const Context& context) {
  Matrix products =
      Matrix::of(distances.rows(), distances.rows(), context,
                 [&](size_t i, size_t j) { return -distances(i, j) * distances(i, j) / 2; });
  centre(products);
  products = products.transpose(context);
  centre(products);
  auto [axes, lengths] = leading_axes(std::move(products), dimensions, context);
  for (double& length : lengths) length = std::sqrt(std::max(length, 0.0));
  return axes.weighted(lengths, context);
}

/// Returns the squared error of `points`, and writes their Guttman transform, whose error is no
/// larger.
double improve_map(const Matrix& distances, const Matrix& points, Matrix& next) {
  const size_t n = points.rows();
  std::ranges::fill(next, 0);
  double error = 0;
  for (size_t i = 0; i < n; ++i) {
    for (size_t j = 0; j < n; ++j) {
      double square = 0;
      for (size_t k = 0; k < points.columns(); ++k)
        square += std::pow(points(i, k) - points(j, k), 2);
      const double apart = std::sqrt(square);
      error += std::pow(apart - distances(i, j), 2);
      const double pull = apart > 0 ? distances(i, j) / apart / real(n) : 0;
      for (size_t k = 0; k < points.columns(); ++k)
        next(i, k) += pull * (points(i, k) - points(j, k));
    }
  }
  return error;
}

}  // namespace

Embedding embed(const MatrixView& distances, size_t dimensions, const Options& options) {
  constexpr size_t kMostSteps = 1000;
  const size_t n = distances.rows;
  if (n == 0 || distances.columns != n)
    refuse("a map needs a square table of distances, not ", n, " × ", distances.columns);
  if (dimensions == 0 || dimensions > std::max<size_t>(n, 3))
    refuse("a map of ", n, " points has 1 to ", std::max<size_t>(n, 3), " dimensions, not ",
           dimensions);
  Call call(options);
  const Context context(call);
  const Matrix given = read_matrix(*borrow_matrix(distances), context);
  for (const double entry : given) {
    if (!(entry >= 0 && entry < kInfinity)) refuse("a map needs finite distances ≥ 0, not ", entry);
  }
  const double scale = unit_scale(std::ranges::max(given));
  const Matrix wanted = Matrix::of(n, n, context, [&](size_t i, size_t j) {
    return i == j ? 0 : (given(i, j) * scale + given(j, i) * scale) / 2;
  });
  Matrix points = classical_scaling(wanted, dimensions, context);
  Matrix next(n, dimensions, context);
  double error = improve_map(wanted, points, next);
  double before = kInfinity;
  for (size_t step = 0; step < kMostSteps && error < before * (1 - 1e-9); ++step) {
    context.checkpoint();
    std::swap(points, next);
    before = std::exchange(error, improve_map(wanted, points, next));
  }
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
