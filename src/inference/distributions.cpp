#include "inference/distributions.hpp"

#include <cmath>
#include <numbers>
#include <numeric>
#include <vector>

#include "support/sizes.hpp"

namespace similis {
namespace {

/// Stirling's series, for x > 0. std::lgamma writes to a global, so threads cannot share it.
double log_gamma(double x) {
  double product = 1;
  while (x < 16) product *= x++;
  const double r = 1 / (x * x);
  const double tail = 1. / 12 - r * (1. / 360 - r * (1. / 1260 - r * (1. / 1680 - r / 1188)));
  return (x - 0.5) * std::log(x) - x + std::log(std::sqrt(2 * std::numbers::pi) / product) +
         tail / x;
}

/// The regularised incomplete beta function, by its continued fraction. `rest` is 1 − x.
double incomplete_beta(double a, double b, double x, double rest) {
  if (x == 0) return 0;
  if (x > (a + 1) / (a + b + 2)) return 1 - incomplete_beta(b, a, rest, x);
  constexpr double kTiny = 1e-300;
  double fraction = 1;
  double numerator = 1;
  double denominator = 0;
  for (size_t step = 1; step < 2000; ++step) {
    const double m = real(step / 2);
    const double term = step % 2 == 1 ? -(a + m) * (a + b + m) * x / ((a + 2 * m) * (a + 2 * m + 1))
                                      : m * (b - m) * x / ((a + 2 * m - 1) * (a + 2 * m));
    denominator = 1 / (1 + term * denominator + kTiny);
    numerator = 1 + term / numerator + kTiny;
    fraction *= numerator * denominator;
    if (std::abs(numerator * denominator - 1) < 4 * kEpsilon) break;
  }
  const double log_beta = log_gamma(a) + log_gamma(b) - log_gamma(a + b);
  return std::exp(a * std::log(x) + b * std::log(rest) - log_beta) / (a * fraction);
}

}  // namespace

double student_tail(double t, double degrees_of_freedom) {
  if (std::isnan(t) || !(degrees_of_freedom > 0)) return kNaN;
  const double total = degrees_of_freedom + t * t;
  const double half =
      incomplete_beta(degrees_of_freedom / 2, 0.5, degrees_of_freedom / total, t * t / total) / 2;
  return t > 0 ? half : 1 - half;
}

double student_critical(double chance, double degrees_of_freedom) {
  if (!(degrees_of_freedom > 0)) return kNaN;
  double low = 0;
  double high = 1;
  while (student_tail(high, degrees_of_freedom) > chance) high *= 2;
  for (int step = 0; step < 60; ++step) {
    const double middle = (low + high) / 2;
    (student_tail(middle, degrees_of_freedom) > chance ? low : high) = middle;
  }
  return (low + high) / 2;
}

double signed_rank_p(std::span<const double> differences) {
  constexpr size_t kMostExact = 50;
  std::vector<double> sorted;
  for (const double difference : differences) {
    if (std::isnan(difference)) return kNaN;
    if (difference != 0) sorted.push_back(difference);
  }
  const auto size_of = [](double value) { return std::abs(value); };
  std::ranges::sort(sorted, {}, size_of);
  std::vector<size_t> ranks;  // doubled, so that the mean rank of a tie is whole
  size_t positive = 0;
  double squares = 0;
  for (const double difference : sorted) {
    const auto first = std::ranges::lower_bound(sorted, std::abs(difference), {}, size_of);
    const auto end = std::ranges::upper_bound(sorted, std::abs(difference), {}, size_of);
    const size_t rank = ranks.emplace_back((first - sorted.begin()) + (end - sorted.begin()) + 1);
    positive += difference > 0 ? rank : 0;
    squares += real(rank) * real(rank);
  }
  const size_t total = std::accumulate(ranks.begin(), ranks.end(), size_t{0});
  const size_t lesser = std::min(positive, total - positive);
  if (ranks.size() > kMostExact)
    return std::erfc(real(total - 2 * lesser) / std::sqrt(2 * squares));
  std::vector<double> chances(lesser + 1);
  chances[0] = 1;
  for (const size_t rank : ranks) {
    for (size_t sum = lesser + 1; sum-- > 0;)
      chances[sum] = (chances[sum] + (sum >= rank ? chances[sum - rank] : 0)) / 2;
  }
  return std::min(1.0, 2 * std::accumulate(chances.begin(), chances.end(), 0.0));
}

Moments::Moments(std::span<const double> values) {
  for (const double value : values) {
    if (std::isnan(value)) continue;
    const double step = value - mean;
    mean += step / ++count;
    variance += step * (value - mean);
  }
  variance = count > 1 ? variance / (count - 1) : kNaN;
  if (count == 0) mean = kNaN;
}

}  // namespace similis
