// Searchlights and group tests, whose quick routes depend on the instruction set.
#include <gtest/gtest.h>

#include <numeric>

#include <similis/group.hpp>
#include <similis/searchlight.hpp>

#include "random.hpp"

namespace similis {
namespace {

TEST(Maps, EachNeighbourhoodHasItsOwnNoise) {
  constexpr std::size_t kRows = 36;
  constexpr std::size_t kColumns = 50;
  std::vector<double> values = random_values(kRows * kColumns, 1);
  for (std::size_t k = 1; k < values.size(); ++k) values[k] += 0.8 * values[k - 1];
  rdm::Design design;
  for (std::size_t row = 0; row < kRows; ++row) design.conditions.push_back(row % 9);
  for (const std::size_t size : {1, 8, 19, 50}) {
    std::vector<std::size_t> members(size);
    std::iota(members.begin(), members.end(), 0);
    const MatrixView alone(values.data(), Element::float64, kRows, size, kColumns, 1);
    for (const char* method : {"mahalanobis", "crossnobis"}) {
      const Table found = rdm::neighbourhood_rdms({values.data(), kRows, kColumns},
                                                  rdm::from_lists({members}, kColumns),
                                                  {method, design, "shrinkage_diag"});
      const rdm::Estimate expected =
          rdm::estimate(alone, method, design, {.noise_method = "shrinkage_diag"});
      for (std::size_t k = 0; k < expected.entries.size(); ++k)
        EXPECT_NEAR(found.values[k], expected.entries[k], 1e-11) << method << size;
    }
  }
}

TEST(Maps, AClusterFollowsTheEdges) {
  constexpr std::size_t kPoints = 11;
  std::vector<double> values = random_values(7 * kPoints, 2);
  for (std::size_t k = 0; k < values.size(); ++k) values[k] += k % kPoints % 5 == 0 ? 100 : -100;
  const MatrixView maps(values.data(), 7, kPoints);
  const std::vector<group::Edge> edges = {{10, 0}, {0, 10}, {4, 5}, {5, 5}};
  const group::MapTest test =
      group::sign_flip_test(maps, edges, {.correction = group::Correction::cluster});
  ASSERT_EQ(test.clusters.size(), 2U);
  const group::Cluster& pair = test.clusters[test.clusters[0].points.size() == 2 ? 0 : 1];
  EXPECT_EQ(pair.points, (std::vector<std::size_t>{0, 10}));
  EXPECT_NEAR(pair.mass / (test.t[0] + test.t[10]), 1, 1e-8);
  const group::MapTest enhanced =
      group::sign_flip_test(maps, edges, {.correction = group::Correction::tfce});
  EXPECT_NEAR(3 * enhanced.statistics[5] / (test.t[5] * test.t[5] * test.t[5]), 1, 1e-8);
  EXPECT_THROW(group::sign_flip_test(maps, {{0, kPoints}}), std::invalid_argument);
}

}  // namespace
}  // namespace similis
