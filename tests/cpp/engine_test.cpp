#include <gtest/gtest.h>

#include <cmath>
#include <thread>

#include <similis/similis.hpp>

#include "random.hpp"

namespace similis {
namespace {

std::vector<std::string> example_names() {
  std::vector<std::string> names;
  for (const FamilyDescription& family : families()) {
    if (!family.needs.empty()) continue;
    names.insert(names.end(), family.examples.begin(), family.examples.end());
  }
  return names;
}

/// Two independent layers, one that nearly repeats the first, and one that is dead but for a row.
template <class T>
std::vector<Layer> awkward_layers(std::size_t n, std::size_t p) {
  const auto layer = [&](const std::vector<float>& values) {
    const std::vector<T> converted(values.begin(), values.end());
    return Layer{"layer", Representation(MatrixView(converted.data(), n, p))};
  };
  std::vector<float> nearly = random_values<float>(n * p, 1);
  nearly[0] += 1e-3F;
  std::vector<float> spike(n * p);
  spike[1] = 1;
  return {layer(random_values<float>(n * p, 1)), layer(random_values<float>(n * p, 2)),
          layer(nearly), layer(spike)};
}

void expect_close(const Scores& got, const Scores& expected, double tolerance) {
  ASSERT_EQ(got.values.size(), expected.values.size());
  const std::size_t cells = got.rows.size() * got.columns.size();
  for (std::size_t i = 0; i < got.values.size(); ++i) {
    const double value = expected.values[i];
    if (std::isnan(value) && std::isnan(got.values[i])) continue;
    EXPECT_NEAR(got.values[i], value, tolerance * std::max(1.0, std::abs(value)))
        << got.measures[i / cells] << ", cell " << i % cells;
  }
}

TEST(Engine, GivesTheCheckValuesForAnyTypeAndLayout) {
  const std::vector<int> x = {1, 0, 2, 1, 0, 3, 4, 1, 3, 5, 6, 2};
  const std::vector<double> y_by_columns = {2, 1, 0, 5, 2, 4, 1, 1, 4, 0, 3, 4};
  const MatrixView y = MatrixView(y_by_columns.data(), 2, 6).transposed();
  EXPECT_NEAR(compare({x.data(), 6, 2}, y), 0.581134, 1e-6);
  EXPECT_NEAR(compare({x.data(), 6, 2}, y, "cka-kernel=rbf"), 0.732521, 1e-6);
  EXPECT_THROW(compare({x.data(), 4, 3}, y), std::invalid_argument);
  EXPECT_THROW(compare(y, y, "ckaa"), std::invalid_argument);
}

void expect_routes_precisions_and_threads_to_agree(std::size_t n, std::size_t p) {
  const std::vector<Layer> layers = awkward_layers<double>(n, p);
  const Scores expected =
      pairwise(layers, layers, example_names(), {.threads = 1, .route = Route::tiles});
  for (const Route route : {Route::features, Route::samples}) {
    const std::vector<Layer> singles = awkward_layers<float>(n, p);
    expect_close(pairwise(singles, singles, example_names(), {.threads = 3, .route = route}),
                 expected, 1e-5);
  }
}

TEST(Engine, EveryFamilyHasOneValueOnTinyInputs) {
  expect_routes_precisions_and_threads_to_agree(5, 3);
}

TEST(Engine, EveryFamilyHasOneValueOnTallInputs) {
  expect_routes_precisions_and_threads_to_agree(201, 9);
}

TEST(Engine, EveryFamilyHasOneValueOnWideInputs) {
  expect_routes_precisions_and_threads_to_agree(21, 530);
}

TEST(Engine, StreamsWithinATightBudget) {
  const std::vector<std::string> names = {"cka-kernel=rbf-distance=angular",
                                          "cka-prep=unit_rows+zscore"};
  const std::vector<Layer> layers = awkward_layers<double>(200, 530);
  const Scores tight = pairwise({layers[0]}, layers, names, {.memory_limit = 3'500'000});
  expect_close(tight, pairwise({layers[0]}, layers, names), 1e-12);
}

TEST(Engine, CallsShareRepresentationsAcrossThreads) {
  const std::vector<Layer> alone = awkward_layers<float>(100, 12);
  const Scores expected = pairwise(alone, alone, example_names());
  const std::vector<Layer> shared = awkward_layers<float>(100, 12);
  std::array<std::thread, 3> callers;
  for (std::thread& caller : callers) {
    caller = std::thread([&] {
      expect_close(pairwise(shared, shared, example_names(), {.threads = 2}), expected, 0);
    });
  }
  for (std::thread& caller : callers) caller.join();
}

}  // namespace
}  // namespace similis
