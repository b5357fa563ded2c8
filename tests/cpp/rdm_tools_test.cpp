// Movies, transforms, simulation and a caller's own fits, through the C++ interface.
#include <gtest/gtest.h>

#include <cmath>
#include <vector>

#include <similis/rdm_inference.hpp>
#include <similis/rdm_simulation.hpp>
#include <similis/rdm_transforms.hpp>

namespace similis::rdm {
namespace {

Table normal_table(std::size_t rows, std::size_t columns) {
  return draw_normal({.shape = {rows, columns}}).values;
}

TEST(RdmMovie, EachFrameIsTheEstimateOfItsTimePoint) {
  constexpr std::size_t kRows = 22;
  constexpr std::size_t kChannels = 13;
  constexpr std::size_t kTimes = 19;
  const Table recording = normal_table(kRows, kChannels * kTimes);
  std::vector<MatrixView> observations;
  Design design;
  for (std::size_t row = 0; row < kRows; ++row) {
    observations.emplace_back(&recording.values[row * recording.columns], kChannels, kTimes);
    design.conditions.push_back(row % 11);
  }
  for (const char* method : {"euclidean", "correlation", "crossnobis"}) {
    const Table movie = estimate_movie(observations, method, design).rdms;
    for (std::size_t time = 0; time < kTimes; ++time) {
      const MatrixView frame(&recording.values[time], Element::float64, kRows, kChannels,
                             kChannels * kTimes, kTimes);
      const std::vector<double> expected = estimate(frame, method, design).entries;
      for (std::size_t k = 0; k < expected.size(); ++k)
        ASSERT_NEAR(movie.at(time, k), expected[k], 1e-12) << method;
    }
  }
}

TEST(RdmTransforms, KeepMissingEntries) {
  const Table rdm{1, 6, {4, 2, std::nan(""), 4, 10, 6}};
  EXPECT_EQ(rank_with_ties(rdm.view(), "dense").at(0, 4), 4);
  EXPECT_EQ(stretch(rdm.view()).at(0, 5), 0.5);
  EXPECT_EQ(geodesics(rdm.view()).at(0, 4), 0.75);
  EXPECT_TRUE(std::isnan(rescale(rdm.view()).rdms.at(0, 2)));
}

TEST(RdmEvaluation, ACustomModelThatIgnoresItsTrainingScoresAsAFixedOne) {
  const Table data = normal_table(6, 66);
  const MatrixView first(data.values.data(), 1, 66);
  const auto train = [&](const auto&, const auto&) {
    return std::vector(data.values.begin(), data.values.begin() + 66);
  };
  const std::vector<Model> models = {{first},
                                     {.basis = first, .fit = Model::Fit::custom, .train = train}};
  const Evaluation found =
      evaluate(models, data.view(), "rho-a",
               {.over = EvaluationSettings::Over::subjects, .draws = 20, .condition_folds = 2});
  EXPECT_NEAR(found.means[0], found.means[1], 1e-14);
}

TEST(RdmFit, ASearchFindsTheWeightsOfARankCorrelation) {
  const Table basis = normal_table(2, 190);
  Table data{1, 190, {}};
  for (std::size_t k = 0; k < 190; ++k)
    data.values.push_back(std::exp(3 * basis.at(0, k) - basis.at(1, k)));
  const std::vector<double> theta = fit({basis.view(), Model::Fit::weights}, data.view(), "tau-a");
  EXPECT_NEAR(theta[0] / theta[1], -3, 0.05);
}

}  // namespace
}  // namespace similis::rdm
