// What counts as a tie among computed numbers. Whatever computes numbers that will be ordered says
// how far rounding can have moved them, and whatever orders them takes numbers that close as equal.
//
// A group of ties is measured from its first member and not from neighbour to neighbour, so that
// crowded values never merge into a group wider than the rounding.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>

namespace similis {

inline constexpr double kLastDigit = std::numeric_limits<double>::epsilon();

/// The error of a sum of products, as a share of the product of the two vectors' lengths.
inline double sum_rounding(size_t terms) {
  return (16 + std::sqrt(static_cast<double>(terms))) * kLastDigit;
}

/// How far apart two computed numbers can be that are equal in the mathematics. By default numbers
/// are exact, as those that a caller gives us are.
struct Rounding {
  double absolute = 0;
  double relative = 0;
  // These two follow from an input's largest rows. They count only up to kGreatestShare of a
  // number, so that an outlier cannot blur the distances between the other rows.
  double cancelled = 0;  ///< left by larger terms that cancel
  double per_root = 0;   ///< a squared distance inherits this from errors in its two points
  static constexpr double kGreatestShare = 0x1p-30;

  [[nodiscard]] double at(double value) const {
    const double size = std::abs(value);
    return absolute + relative * size +
           std::min(cancelled + per_root * std::sqrt(size), kGreatestShare * size);
  }

  /// No less than `at`, and quicker.
  [[nodiscard]] double at_most(double value) const {
    return absolute + (relative + kGreatestShare) * std::abs(value);
  }

  [[nodiscard]] bool ties(double first, double other) const {
    const double gap = std::abs(other - first);
    return first == other || (gap <= at_most(first) && gap <= at(first));
  }

  [[nodiscard]] bool is_exact() const {
    return absolute == 0 && relative == 0 && cancelled == 0 && per_root == 0;
  }

  /// That of the numbers times a positive factor.
  [[nodiscard]] Rounding times(double factor) const {
    return {absolute * factor, relative, cancelled * factor, per_root * std::sqrt(factor)};
  }

  Rounding& operator+=(const Rounding& other) {
    absolute += other.absolute;
    relative += other.relative;
    cancelled += other.cancelled;
    per_root += other.per_root;
    return *this;
  }
};

}  // namespace similis
