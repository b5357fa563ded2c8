// Choosing ridge's penalty by its leave-one-out error.
#pragma once

#include "measures/predictivity/linear_fit.hpp"

namespace similis {

/// A penalty on weights for X, as one on weights for X times `scale`. Beyond the clamp nothing
/// changes.
inline double scaled_penalty(double lambda, double scale) {
  return lambda == 0 ? 0 : std::clamp(lambda * scale * scale, 1e-100, 1e100);
}

/// The power of ten from 10⁻⁸ to 10⁸ with the least error over all targets; the smaller on a tie.
double best_penalty(const Training& training, bool intercept, const Context& context);

}  // namespace similis
