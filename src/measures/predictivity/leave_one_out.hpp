// Choosing ridge's penalty by its leave-one-out error.
#pragma once

#include <cmath>

#include "measures/predictivity/linear_fit.hpp"

namespace similis {

/// A penalty on weights for X, as one on weights for X times `scale`. Beyond the clamp nothing
/// changes.
inline double scaled_penalty(double lambda, double scale) {
  return lambda == 0 ? 0 : std::clamp(lambda * scale * scale, 1e-100, 1e100);
}

/// σ/(σ² + λ)
std::vector<double> ridge_factors(const SplitBasis& basis, double lambda);

/// The penalties to choose from are the powers of ten from 10⁻⁸ to 10⁸. The smaller wins a tie.
inline constexpr size_t kPenalties = 17;
inline double penalty_at(size_t index) { return std::pow(10.0, real(index) - 8); }

/// The one with the least error over all targets.
double best_penalty(const Training& training, bool intercept, const Context& context);

/// For each target, the index of the one with its least error.
std::vector<size_t> best_penalties(const Training& training, bool intercept,
                                   const Context& context);

/// A row for each penalty, whose dot product with the lower triangle of BBᵀ is its error.
Matrix error_forms(const SplitBasis& basis, bool intercept, const Context& context);

}  // namespace similis
