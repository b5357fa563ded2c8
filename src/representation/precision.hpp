// When products may run in float32, and how much error a score may take from that.
#pragma once

#include <algorithm>
#include <cmath>

#include "representation/cached_matrix.hpp"
#include "support/cosine.hpp"

namespace similis {

inline constexpr double kSingleTolerance = 1e-5;
inline constexpr double kSingleRounding = 0x1p-24;

inline bool allows_single(const CachedMatrix& input, const Context& context) {
  return context.options().precision == Precision::automatic && input.single_precision() &&
         input.kind() == Kind::features;
}

/// Whether a measure with these sensitivities stays within the tolerance.
inline bool tolerates(const Cosine& cosine, double error, unsigned sensitivities) {
  if (sensitivities == 0) return true;
  double share = 1;
  if ((sensitivities & kSmallValue) != 0) share = std::min(share, std::abs(cosine.value));
  if ((sensitivities & kAngle) != 0) share = std::min(share, std::sqrt(cosine.gap));
  if ((sensitivities & kGap) != 0) share = std::min(share, cosine.gap);
  return error <= kSingleTolerance * share;
}

/// A number, and how far rounding to float32 may have moved it.
struct Rounded {
  double value;
  double error = 0;
};

/// With fewer columns than this, decompositions take microseconds whichever way they are done.
inline constexpr size_t kLeastColumnsForShortCuts = 32;

/// Whether a route that holds `bytes` for each input leaves room for several. Unlike
/// `Context::affords`, this does not depend on the threads, so it may decide between routes that
/// round differently.
inline bool leaves_room(double bytes, const Context& context) {
  return 4 * bytes <= real(context.budget()->limit());
}

}  // namespace similis
