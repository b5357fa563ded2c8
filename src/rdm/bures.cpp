#include "rdm/bures.hpp"

#include <cmath>

#include "linalg/svd.hpp"
#include "rdm/condensed.hpp"
#include "simd/dispatch.hpp"

namespace similis::rdm {

KernelRoot::KernelRoot(std::span<const double> entries, const Context& context) {
  Matrix kernel = centred_kernel(entries, context);
  const size_t n = kernel.rows();
  const std::vector<double> values = eigenvalues(kernel, true, context);
  const double noise = real(n) * kEpsilon * std::max(-values.front(), values.back());
  const auto first = static_cast<size_t>(std::ranges::upper_bound(values, noise) - values.begin());
  root = Matrix::of(n - first, n, context, [&](size_t k, size_t j) {
    return std::sqrt(values[first + k]) * kernel(first + k, j);
  });
  trace = simd::loops().sum(values.data() + first, n - first);
}

double BuresTerms::similarity() const {
  if (x_trace == 0 || y_trace == 0) return kNaN;
  return std::min(1.0, fidelity / (std::sqrt(x_trace) * std::sqrt(y_trace)));
}

double BuresTerms::squared_distance(double x_unit, double y_unit) const {
  return std::max(
      x_trace * x_unit + y_trace * y_unit - 2 * fidelity * std::sqrt(x_unit) * std::sqrt(y_unit),
      0.0);
}

BuresTerms bures_terms(const KernelRoot& x, const KernelRoot& y, const Context& context) {
  return {nuclear_norm(multiply(x.root, transposed(y.root), context), context), x.trace, y.trace};
}

}  // namespace similis::rdm
