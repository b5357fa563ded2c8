// A cosine stored together with 1 − cosine, so that small angles keep their digits.
#pragma once

#include <algorithm>
#include <cmath>

namespace similis {

struct Cosine {
  /// Clips a value that rounding has pushed out of range.
  static Cosine of(double value) {
    value = std::clamp(value, -1.0, 1.0);
    return {value, 1 - value};
  }
  static Cosine from_gap(double gap) {
    gap = std::clamp(gap, 0.0, 2.0);
    return {1 - gap, gap};
  }

  /// Whether subtracting from 1 has cost more than six digits.
  [[nodiscard]] bool needs_direct_gap() const { return gap < 1e-6; }

  [[nodiscard]] double angle() const {
    return gap < 0.5 ? 2 * std::asin(std::sqrt(gap / 2)) : std::acos(value);
  }

  /// The distance between two vectors of lengths a and b that have this cosine.
  [[nodiscard]] double distance(double a, double b) const {
    return std::hypot(a - b, std::sqrt(2 * gap) * std::sqrt(a) * std::sqrt(b));
  }

  double value = 0;
  double gap = 1;  ///< 1 − value
};

/// How accurate a cosine s must be, which depends on what a measure computes from it.
enum Sensitivity : unsigned {
  kValue = 1U << 0U,       ///< its error must be small
  kSmallValue = 1U << 1U,  ///< its error must be small beside s
  kAngle = 1U << 2U,       ///< its error must be small beside √(1 − s)
  kGap = 1U << 3U,         ///< its error must be small beside 1 − s
};
inline constexpr unsigned kNearOne = kAngle | kGap;

}  // namespace similis
