#include "linalg/polar.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "linalg/small_products.hpp"

namespace similis {
namespace {

/// No less than the largest eigenvalue of a symmetric matrix.
double eigenvalue_bound(std::span<const double> entries, size_t side) {
  double largest_sum = 0;
  for (size_t i = 0; i < side; ++i) {
    double sum = 0;
    for (size_t j = 0; j < side; ++j) sum += std::abs(entries[i * side + j]);
    largest_sum = std::max(largest_sum, sum);
  }
  return std::min(largest_sum, std::sqrt(squared_norm(entries)));
}

}  // namespace

Matrix polar_factor(const Matrix& matrix, const Context& context) {
  const Svd svd = decompose(matrix, context);
  return multiply(svd.left, svd.right, context);
}

PolarIteration::PolarIteration(size_t entries, const Context& context)
    : context_(context), excess_(context.budget(), entries), spare_(context.budget(), entries) {}

void PolarIteration::apply(double* matrix, size_t rows, size_t columns, double least) {
  constexpr size_t kMostSteps = 40;
  constexpr double kLastError = 1e-6;  // a step squares it
  const bool tall = rows >= columns;
  const size_t side = std::min(rows, columns);
  const std::span<double> excess(excess_.data(), side * side);
  double* current = matrix;
  double* next = spare_.data();
  double low = 0;  // once scaled, the singular values should lie between this and 1
  for (size_t step = 0; step < kMostSteps; ++step) {
    const Dense<const double> iterate{current, rows, columns, columns};
    const Dense<const double> square =
        write_product({iterate, tall}, {iterate, !tall}, excess.data(), context_);
    double scale = 1;
    if (step == 0) {
      const double top = eigenvalue_bound(excess, side);
      if (!(top > 1e-100)) break;
      for (double& entry : excess) entry *= 1 / top;
      scale = 1 / std::sqrt(top);
      low = std::clamp(least * scale, 1e-6, 1.0);
    }
    for (size_t i = 0; i < side; ++i) excess[i * side + i] -= 1;
    const double error = std::sqrt(squared_norm(excess));
    const bool guessed_wrong = low > 0.9 && error > (1 - low * low) * std::sqrt(real(side));
    const double sure = std::sqrt(std::max(1 - error, 0.0));
    low = guessed_wrong ? std::max(sure, 0.03) : std::max(sure, low);

    // σ ↦ aσ(3 − a²σ²)/2, where a makes `low` and 1 land on one value.
    const double a = std::sqrt(3 / (1 + low + low * low));
    write_product(tall ? iterate : square, tall ? square : iterate, next, context_,
                  {-scale * a * a * a / 2, current, scale * a * (3 - a * a) / 2});
    low = std::min(a * low * (3 - a * a * low * low) / 2, 1.0);
    std::swap(current, next);
    if (error < kLastError) {
      if (current != matrix) std::copy_n(current, rows * columns, matrix);
      return;
    }
  }
  // It is singular, or nearly so.
  const auto entry = [&](size_t i, size_t j) { return current[i * columns + j]; };
  std::ranges::copy(polar_factor(Matrix::of(rows, columns, context_, entry), context_), matrix);
}

}  // namespace similis
