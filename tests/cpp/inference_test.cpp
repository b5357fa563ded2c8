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
