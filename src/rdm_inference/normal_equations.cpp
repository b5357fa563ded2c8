#include "rdm_inference/normal_equations.hpp"

#include <cmath>
#include <numeric>

#include "linalg/lapack.hpp"
#include "representation/cached_matrix.hpp"

namespace similis::rdm {
namespace {

/// Solves for the free weights, and leaves the others at 0.
std::vector<double> solve_for(const NormalEquations& equations, const std::vector<size_t>& free,
                              const Context& context) {
  const size_t size = free.size();
  const auto solved = solve_positive_definite(
      Matrix::of(size, size, context,
                 [&](size_t a, size_t b) { return equations.products(free[a], free[b]); }),
      Matrix::of(size, 1, context, [&](size_t a, size_t) { return equations.targets[free[a]]; }),
      1e-13, context);
  if (!solved)
    throw Undefined(
        "the RDMs of the basis are linearly dependent; give a ridge_weight, or drop one");
  std::vector<double> weights(equations.targets.size());
  for (size_t a = 0; a < size; ++a) weights[free[a]] = (*solved)(a, 0);
  return weights;
}

/// Lawson and Hanson's active set.
std::vector<double> solve_nonnegative(const NormalEquations& equations, const Context& context) {
  const size_t size = equations.targets.size();
  const double enough = 1e-12 * std::sqrt(squared_norm(equations.targets));
  std::vector<double> weights(size);
  std::vector<size_t> free;
  for (size_t round = 0; round < 10 * size; ++round) {
    std::vector<double> slopes(size);
    for (size_t k = 0; k < size; ++k)
      slopes[k] =
          weights[k] > 0 ? 0 : equations.targets[k] - dot(equations.products.row(k), weights);
    const auto steepest = std::ranges::max_element(slopes);
    if (*steepest <= enough) break;
    free.push_back(static_cast<size_t>(steepest - slopes.begin()));
    for (bool blocked = true; blocked && !free.empty();) {
      const std::vector<double> trial = solve_for(equations, free, context);
      double step = 1;
      size_t blocker = size;
      for (const size_t k : free) {
        const double limit =
            trial[k] > 0 ? 2 : weights[k] / std::max(weights[k] - trial[k], 1e-300);
        if (limit > step) continue;
        step = limit;
        blocker = k;
      }
      for (const size_t k : free)
        weights[k] = k == blocker ? 0 : std::max(0.0, weights[k] + step * (trial[k] - weights[k]));
      std::erase_if(free, [&](size_t k) { return weights[k] == 0; });
      blocked = blocker < size;
    }
  }
  return weights;
}

}  // namespace

std::vector<double> NormalEquations::solve(bool nonnegative, const Context& context) const {
  if (nonnegative) return solve_nonnegative(*this, context);
  std::vector<size_t> all(targets.size());
  std::iota(all.begin(), all.end(), 0);
  return solve_for(*this, all, context);
}

void NormalEquations::make_definite() {
  for (size_t k = 0; k < targets.size(); ++k) products(k, k) += 1e-11;
}

}  // namespace similis::rdm
