#include <gtest/gtest.h>

#include <similis/similis.hpp>

#include "random.hpp"

namespace similis {
namespace {

TEST(Scale, MergedAccumulatorsGiveTheWholeDataScores) {
  const std::vector<double> x = random_values(4000, 1);
  const std::vector<double> y = random_values(3000, 2);
  const std::vector<std::string> names = {"cka-hsic=song", "cka", "cca", "linear_regression"};
  Accumulator first(names);
  Accumulator second(names);
  first.update({x.data(), 300, 4}, {y.data(), 300, 3});
  second.update({&x[1200], 690, 4}, {&y[900], 690, 3});
  second.update({&x[3960], 10, 4}, {&y[2970], 10, 3});
  first.merge(second);
  for (std::size_t m = 0; m < names.size(); ++m)
    EXPECT_NEAR(first.scores().values[m],
                compare({x.data(), 1000, 4}, {y.data(), 1000, 3}, names[m]), 1e-13);
}

}  // namespace
}  // namespace similis
