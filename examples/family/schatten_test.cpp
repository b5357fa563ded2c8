#include <gtest/gtest.h>

#include <similis/similis.hpp>

namespace similis {
namespace {

const auto kPair = synthetic_pairs({.datasets = 1, .levels = 3, .rows = 600, .columns = 5})[1];
const MatrixView kX = kPair.first.view();
const MatrixView kY = kPair.second.view();

TEST(Schatten, WorksInGrids) {
  const std::vector<Layer> layers = {{"x", Representation::borrow(kX)},
                                     {"y", Representation::borrow(kY)}};
  const Scores scores = pairwise(layers, layers, {"schatten-order=1"});
  EXPECT_NEAR(scores.values[0], 1, 1e-12);
  EXPECT_NEAR(scores.values[1], compare(kX, kY, "procrustes"), 1e-12);
}

TEST(Schatten, WorksInAccumulators) {
  Accumulator accumulator({"schatten-order=3"});
  for (const size_t row : {0, 300})
    accumulator.update({&kPair.first.values[5 * row], 300, 5},
                       {&kPair.second.values[5 * row], 300, 5});
  EXPECT_NEAR(accumulator.scores().values[0], compare(kX, kY, "schatten-order=3"), 1e-12);
}

TEST(Schatten, Converts) {
  const Conversion angle = convert(compare(kX, kY, "schatten"), "schatten", "cka-distance=angular");
  EXPECT_NEAR(angle.value, compare(kX, kY, "cka-distance=angular"), 1e-12);
}

double unknown(const Table& x, const Table& y) {
  return compare(x.view(), y.view(), "schatten-order=2.7");
}

TEST(Schatten, IsIdentified) {
  const Identification found = identify(unknown);
  ASSERT_FALSE(found.matches.empty());
  EXPECT_EQ(found.matches.front().name, "schatten-order=2.7");
}

}  // namespace
}  // namespace similis
