// A cosine, with the digits that lie between it and 1.
#pragma once

#include <algorithm>
#include <cmath>

namespace similis {

struct Cosine {
  /// Rounding is clipped to the range.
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

/// What a measure takes from a cosine s, and so how small an error in s must be.
enum Sensitivity : unsigned {
  kValue = 1U << 0U,       ///< small
  kSmallValue = 1U << 1U,  ///< small beside s
  kAngle = 1U << 2U,       ///< small beside √(1 − s)
  kGap = 1U << 3U,         ///< small beside 1 − s
};
inline constexpr unsigned kNearOne = kAngle | kGap;

}  // namespace similis
