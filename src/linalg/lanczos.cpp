#include "linalg/lanczos.hpp"

#include <cmath>
#include <random>

#include "linalg/svd.hpp"

namespace similis {
namespace {

struct RitzBounds {
  double least;  ///< the norm is at least this
  double most;   ///< and neither end of the spectrum that has been found lies beyond this
};

RitzBounds bound_norm(const std::vector<double>& diagonal, const std::vector<double>& beside,
                      const Context& context) {
  const size_t steps = diagonal.size();
  Matrix vectors = Matrix::of(steps, steps, context, [&](size_t i, size_t j) {
    return i == j ? diagonal[i] : i + 1 == j || j + 1 == i ? beside[std::min(i, j)] : 0;
  });
  const std::vector<double> values = eigenvalues(vectors, true, context);
  RitzBounds bounds{0, 0};
  for (const size_t end : {size_t{0}, steps - 1}) {
    const double residual = beside.back() * std::abs(vectors(end, steps - 1));
    bounds.least = std::max(bounds.least, std::abs(values[end]));
    bounds.most = std::max(bounds.most, std::abs(values[end]) + residual);
  }
  return bounds;
}

}  // namespace

double spectral_norm(size_t size, const AddProduct& add_product, const Context& context) {
  constexpr double kTolerance = 1e-10;
  constexpr size_t kStepsBetweenChecks = 8;
  std::mt19937 engine(0);  // any start will do that no eigenvector is orthogonal to
  std::vector<double> next(size);
  for (double& entry : next) entry = std::ldexp(static_cast<double>(engine()), -32) - 0.5;
  double length = std::sqrt(squared_norm(next));
  Matrix basis(0, size, context);
  std::vector<double> diagonal;
  std::vector<double> beside;
  for (size_t step = 0;; ++step) {
    context.checkpoint();
    if (step == basis.rows()) {
      Matrix longer(std::min(size, 2 * step + 32), size, context);
      std::ranges::copy(basis, longer.begin());
      basis = std::move(longer);
    }
    add_scaled(next, 1 / length, basis.row(step));
    std::ranges::fill(next, 0);
    add_product(basis.row(step), next);
    const double before = std::sqrt(squared_norm(next));
    diagonal.push_back(dot(next, basis.row(step)));
    orthogonalise(next, basis, step + 1);
    length = beside.emplace_back(std::sqrt(squared_norm(next)));
    const bool exhausted = step + 1 == size || length <= kTolerance * before;
    if (!exhausted && (step + 1) % kStepsBetweenChecks != 0) continue;
    const RitzBounds bounds = bound_norm(diagonal, beside, context);
    if (exhausted || bounds.most <= bounds.least * (1 + kTolerance)) return bounds.least;
  }
}

}  // namespace similis
