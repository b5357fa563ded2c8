// The distributions that tests and intervals refer to.
#pragma once

#include <span>

namespace similis {

/// The chance that Student's t exceeds `t`.
double student_tail(double t, double degrees_of_freedom);

/// The t that has this chance of being exceeded, for a chance of at most a half.
double student_critical(double chance, double degrees_of_freedom);

/// Wilcoxon's two-sided signed-rank test. Zeros are left out. It is exact up to 50 differences.
double signed_rank_p(std::span<const double> differences);

/// The moments of the values that are not NaN. The variance divides by their count less 1.
struct Moments {
  explicit Moments(std::span<const double> values);

  double count = 0;
  double mean = 0;
  double variance = 0;
};

}  // namespace similis
