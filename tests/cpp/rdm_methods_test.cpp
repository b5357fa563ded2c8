// Every entry point takes every row of the table of RDM comparisons, under each of its spellings.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include <similis/similis.hpp>

#include "random.hpp"
#include "rdm/methods.hpp"

namespace similis {
namespace {

TEST(RdmMethods, EveryEntryPointGivesTheSameScore) {
  const std::vector<double> values = random_values(540, 1);
  const MatrixView x(values.data(), 9, 30);
  const MatrixView y(&values[270], 9, 30);
  const std::vector<double> first = rdm::estimate(x, "euclidean").entries;
  const std::vector<double> second = rdm::estimate(y, "euclidean").entries;
  const MatrixView model(first.data(), 1, 36);
  const MatrixView data(second.data(), 1, 36);
  const rdm::Searchlight everywhere{{30, 1, 1}, std::vector(30, true), 40, 0};
  for (const rdm::Method& method : rdm::method_table()) {
    const double expected = rdm::compare(model, data, method.name).scores.values[0];
    ASSERT_TRUE(std::isfinite(expected)) << method.name;
    std::string underscored = method.name;
    std::ranges::replace(underscored, '-', '_');
    for (const std::string& word : {underscored, std::string(method.word)}) {
      SCOPED_TRACE(word);
      const std::string name = "rsa-rdm=squared_euclidean_normalized-compare=" + word;
      EXPECT_EQ(rdm::compare(model, data, word).scores.values[0], expected);
      EXPECT_NEAR(compare(x, y, name), expected, 1e-9);
      EXPECT_NEAR(compare(x, y, name, {.route = Route::features}), expected, 1e-9);
      EXPECT_NEAR(rdm::evaluate({{model}}, data, word).means[0], expected, 1e-9);
      EXPECT_NEAR(rdm::permutation_test(model, data, word, {3}).observed[0], expected, 1e-9);
      EXPECT_NEAR(
          rdm::searchlight_scores(y, everywhere, {0}, "euclidean", {}, model, word).values[0],
          expected, 1e-9);
      EXPECT_EQ(describe(name).closer, rdm::describe_method(word).closer);
    }
  }
}

TEST(RdmMethods, AGridScoresBothOrdersOfAnAsymmetricMethod) {
  const std::vector<double> values = random_values(540, 2);
  const MatrixView x(values.data(), 9, 30);
  const MatrixView y(&values[270], 9, 30);
  const std::string name = "rsa-rdm=squared_euclidean-compare=neg_riem_dist";
  const std::vector<Layer> layers = {{"x", Representation(x)},
                                     {"y", Representation(y)},
                                     {"narrow", Representation(MatrixView(values.data(), 9, 3))}};
  const Scores scores = pairwise(layers, layers, {name});
  EXPECT_NEAR(scores.at(0, 0, 1), compare(x, y, name), 1e-9);
  EXPECT_NEAR(scores.at(0, 1, 0), compare(y, x, name), 1e-9);
  EXPECT_GT(std::abs(scores.at(0, 0, 1) - scores.at(0, 1, 0)), 1e-3);
  // Three features give singular second moments, which can be a model but not data.
  EXPECT_TRUE(std::isfinite(scores.at(0, 2, 0)));
  EXPECT_TRUE(std::isnan(scores.at(0, 0, 2)));
}

}  // namespace
}  // namespace similis
