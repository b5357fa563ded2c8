#include <gtest/gtest.h>

#include <cmath>

#include <similis/rdm.hpp>

#include "random.hpp"

namespace similis::rdm {
namespace {

std::vector<double> rounded(std::vector<double> values, double steps) {
  for (double& value : values) value = std::round(value * steps);
  return values;
}

TEST(Rdm, TauAndRanksMatchPlainCounting) {
  for (const std::size_t n : {3, 12, 47}) {
    for (const double steps : {1.0, 300.0, 1e12}) {
      const std::size_t m = n * (n - 1) / 2;
      const std::vector<double> x = rounded(random_values(m, 1), steps);
      const std::vector<double> y = rounded(random_values(m, 2), 100);
      const Table ranks = rank({x.data(), 1, m});
      double balance = 0;
      for (std::size_t a = 0; a < m; ++a) {
        double rank = 0.5;
        for (std::size_t b = 0; b < m; ++b) {
          const double product = (x[a] - x[b]) * (y[a] - y[b]);
          balance += product > 0 ? 1 : product < 0 ? -1 : 0;
          rank += x[b] < x[a] ? 1 : x[b] == x[a] ? 0.5 : 0;
        }
        ASSERT_EQ(ranks.values[a], rank);
      }
      EXPECT_DOUBLE_EQ(rdm::compare({x.data(), 1, m}, {y.data(), 1, m}, "tau-a").scores.values[0],
                       balance / static_cast<double>(m * (m - 1)));
    }
  }
}

TEST(Rdm, EveryMethodFindsAnRdmClosestToItself) {
  constexpr std::size_t kConditions = 41;
  std::vector<double> stack;
  for (unsigned seed = 0; seed < 3; ++seed) {
    const std::vector<double> patterns = random_values(kConditions * 60, seed);
    const Estimate rdm = estimate({patterns.data(), kConditions, 60}, "euclidean");
    stack.insert(stack.end(), rdm.entries.begin(), rdm.entries.end());
  }
  const MatrixView view(stack.data(), 3, stack.size() / 3);
  for (const MethodDescription& method : comparison_methods()) {
    const std::vector<double> scores =
        rdm::compare(view, view, method.name, {}, {.threads = 3}).scores.values;
    const double sign = method.closer == Direction::higher ? 1 : -1;
    for (const std::size_t other : {3, 5})
      EXPECT_GT(sign * scores[4], sign * scores[other] + 0.01) << method.name;
  }
}

TEST(Rdm, TheWhiteningRoutesAgree) {
  constexpr std::size_t kConditions = 45;
  constexpr std::size_t kEntries = kConditions * (kConditions - 1) / 2;
  const std::vector<double> ones(kConditions, 1);
  std::vector<double> identity(kConditions * kConditions);
  for (std::size_t i = 0; i < kConditions; ++i) identity[i * (kConditions + 1)] = 1;
  for (const std::size_t missing_in_30 : {0, 1, 20}) {
    std::vector<double> stack = random_values(2 * kEntries, 3);
    for (std::size_t k = 0; k < kEntries; ++k)
      stack[k] = k * 7 % 30 < missing_in_30 ? NAN : stack[k];
    const MatrixView view(stack.data(), 2, kEntries);
    const double plain = rdm::compare(view, view, "corr_cov").scores.values[1];
    for (const MatrixView sigma :
         {MatrixView(ones.data(), 1, kConditions), {identity.data(), kConditions, kConditions}}) {
      EXPECT_NEAR(rdm::compare(view, view, "corr_cov", {.sigma_k = sigma}).scores.values[1], plain,
                  1e-11);
    }
  }
}

TEST(Rdm, CrossnobisIsTheSameByBothEstimators) {
  const std::vector<double> values = random_values(std::size_t{24} * 7, 4);
  const MatrixView measurements(values.data(), 24, 7);
  Design design;
  for (std::size_t row = 0; row < 24; ++row) {
    design.conditions.push_back(row % 6);
    design.folds.push_back(row / 6);
  }
  const Table precision = noise_precision(measurements, {.conditions = design.conditions});
  const EstimationSettings settings{.noise = {precision.view()}};
  const Estimate balanced = estimate(measurements, "crossnobis", design, settings);
  const Estimate unbalanced = estimate_unbalanced(measurements, "crossnobis", design, settings);
  ASSERT_EQ(balanced.entries.size(), 15);
  for (std::size_t k = 0; k < 15; ++k)
    EXPECT_NEAR(balanced.entries[k], unbalanced.entries[k], 1e-13);
  design.conditions[0] = 99;
  EXPECT_THROW(estimate(measurements, "crossnobis", design), std::invalid_argument);
}

}  // namespace
}  // namespace similis::rdm
