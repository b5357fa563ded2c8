#include <gtest/gtest.h>

#include <similis/similis.hpp>

#include "random.hpp"

namespace similis {
namespace {

TEST(Inference, DrawsDoNotDependOnTheThreads) {
  const std::vector<float> values = random_values<float>(7000, 1);
  const Representation x(MatrixView(values.data(), 70, 50));
  const Representation y(MatrixView(&values[3500], 70, 50));
  for (const char* name :
       {"cka-hsic=song", "cka-kernel=rbf-prep=zscore", "rsa", "mutual_knn", "svcca-dim=4"}) {
    EXPECT_EQ(permutation_test(x, y, name, {12}, 0.05, {.threads = 3}).null,
              permutation_test(x, y, name, {12}, 0.05, {.threads = 1}).null);
    EXPECT_NEAR(interval(x, y, name, {}, {6}, {.threads = 3}).low,
                interval(x, y, name, {}, {6}, {.threads = 1}).low, 1e-12);
  }
}

TEST(Inference, JoinedTalliesEqualThatOfTheWholeGrid) {
  const std::vector<double> values = random_values(400, 4);
  std::vector<Layer> layers;
  for (std::size_t k = 0; k < 5; ++k)
    layers.push_back({std::to_string(k), Representation(MatrixView(&values[80 * k], 20, 4))});
  const std::vector<Layer> rows(layers.begin(), layers.begin() + 2);
  const std::vector<Layer> columns(layers.begin() + 2, layers.end());
  const std::vector<std::string> names = {"cka", "procrustes-distance=angular"};
  const auto tally = [&](const std::vector<Layer>& down, const std::vector<Layer>& across,
                         Part part) {
    return tally_null(down, across, names, pairwise(down, across, names).values, {15}, part);
  };
  NullTally joined;
  for (const std::size_t share : {1, 0}) {
    for (const std::size_t row : {0, 1}) {
      join_tally(joined, tally({rows[row]}, {columns[1], columns[2]}, {share, 2}), names,
                 {{2, 3}, {1, 2}, row, 1});
    }
    join_tally(joined, tally(rows, {columns[0]}, {share, 2}), names, {{2, 3}, {2, 1}});
  }
  const NullTally whole = tally(rows, columns, {});
  EXPECT_EQ(joined.reached, whole.reached);
  EXPECT_EQ(joined.defined, whole.defined);
  for (std::size_t k = 0; k < whole.extremes.values.size(); ++k)
    EXPECT_NEAR(joined.extremes.values.at(k), whole.extremes.values[k], 1e-12);
  EXPECT_THROW(join_tally(joined, whole, names, {{2, 3}, {2, 3}, 0, 1}), std::invalid_argument);
  EXPECT_THROW(join_tally(joined, whole, names, {{2, 3}, {2, 2}}), std::invalid_argument);
  EXPECT_THROW(join_tally(joined, whole, names, {{3, 3}, {2, 3}}), std::invalid_argument);
}

TEST(Inference, BootstrapsDoNotDependOnTheThreads) {
  const std::vector<double> values = random_values(600, 2);
  const MatrixView data(values.data(), 5, 66);
  const std::vector<rdm::Model> models = {{{&values[330], 1, 66}},
                                          {{&values[396], 3, 66}, rdm::Model::Fit::select}};
  const rdm::EvaluationSettings settings{.over = rdm::EvaluationSettings::Over::dual,
                                         .draws = 20,
                                         .subject_folds = 2,
                                         .condition_folds = 2};
  for (const char* method : {"corr", "cosine_cov", "rho-a", "tau-a"}) {
    EXPECT_EQ(rdm::evaluate(models, data, method, settings, {.threads = 3}).means,
              rdm::evaluate(models, data, method, settings, {.threads = 1}).means);
    EXPECT_EQ(rdm::permutation_test(models[1].basis, data, method, {20}, {}, {}, {.threads = 3})
                  .null.values,
              rdm::permutation_test(models[1].basis, data, method, {20}, {}, {}, {.threads = 1})
                  .null.values);
  }
}

TEST(Inference, ASearchlightScoresTheRdmsOfItsSpheres) {
  const std::vector<double> values = random_values(1500, 3);
  const MatrixView data(values.data(), 9, 150);
  const MatrixView model(&values[1400], 1, 36);
  const rdm::Searchlight searchlight{{5, 6, 5}, std::vector(150, true)};
  const std::vector<std::size_t> centres = rdm::find_centres(searchlight);
  const Table rdms =
      rdm::sphere_rdms(data, rdm::find_spheres(searchlight, centres), "correlation", {});
  const Table scores = rdm::searchlight_scores(data, searchlight, centres, "correlation", {}, model,
                                               "tau-a", {.threads = 3});
  EXPECT_EQ(scores.values, rdm::compare(model, rdms.view(), "tau-a").scores.values);
}

}  // namespace
}  // namespace similis
