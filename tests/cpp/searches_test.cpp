#include <gtest/gtest.h>

#include <array>
#include <cmath>

#include <similis/similis.hpp>

#include "linalg/polar.hpp"
#include "linalg/small_products.hpp"
#include "random.hpp"

namespace similis {
namespace {

constexpr std::array<size_t, 9> kAwkwardSides = {1, 2, 3, 5, 8, 13, 20, 27, 70};

Matrix random_matrix(size_t rows, size_t columns, unsigned seed, const Context& context) {
  const std::vector<double> values = random_values(rows * columns, seed);
  return Matrix::of(rows, columns, context,
                    [&](size_t i, size_t j) { return values[i * columns + j]; });
}

TEST(Searches, SmallProductsAgreeWithBlas) {
  const Options options;
  Call call(options);
  const Context context(call);
  for (const size_t rows : kAwkwardSides) {
    for (const size_t columns : kAwkwardSides) {
      for (const bool turned : {false, true}) {
        const size_t depth = turned ? rows : 7;
        const Matrix a = random_matrix(rows, depth, 1, context);
        const Matrix b =
            random_matrix(turned ? columns : depth, turned ? depth : columns, 2, context);
        const Matrix base = random_matrix(rows, columns, 3, context);
        const Matrix product = multiply({a, turned}, {b, turned}, context);
        Matrix found(rows, columns, context);
        write_product({a, turned}, {b, turned}, found.begin(), context, {2, base.begin(), -3});
        for (size_t k = 0; k < found.size(); ++k)
          ASSERT_NEAR(found.begin()[k], 2 * product.begin()[k] - 3 * base.begin()[k], 1e-12);
      }
    }
  }
}

TEST(Searches, ThePolarIterationAgreesWithTheSvdWhateverTheGuess) {
  const Options options;
  Call call(options);
  const Context context(call);
  for (const size_t rows : kAwkwardSides) {
    for (const size_t columns : kAwkwardSides) {
      for (const double least : {0.0, 0.1, 1e3}) {
        Matrix matrix = random_matrix(rows, columns, 4, context);
        const Matrix expected = polar_factor(matrix, context);
        PolarIteration(matrix.size(), context).apply(matrix.begin(), rows, columns, least);
        for (size_t k = 0; k < matrix.size(); ++k)
          ASSERT_NEAR(matrix.begin()[k], expected.begin()[k], 1e-8);
      }
    }
  }
}

TEST(Searches, RunsAndControlsReachTheMeasures) {
  const std::vector<double> xs = {1, 0, 2, 1, 0, 3, 4, 1, 3, 5, 6, 2};
  const std::vector<double> ys = {2, 1, 1, 1, 0, 4, 5, 0, 2, 3, 4, 4};
  const std::vector<double> ramp = {0, 1, 2, 3, 4, 5};
  const Representation x(MatrixView(xs.data(), 6, 2));
  const Representation y(MatrixView(ys.data(), 6, 2));
  const Representation repeated = x.in_runs(RowDesign::repeats, {3, 3});
  EXPECT_NEAR(
      compare(repeated, y.in_runs(RowDesign::repeats, {3, 3}), "gaussian_shape_metric-alpha=0.5"),
      0.579269, 1e-6);
  EXPECT_THROW(compare(repeated, y, "cka"), std::invalid_argument);
  EXPECT_THROW(static_cast<void>(x.in_runs(RowDesign::time, {3, 4})), std::invalid_argument);
  const Options options{.controls = {{"ramp", Representation(MatrixView(ramp.data(), 6, 1))}}};
  EXPECT_NEAR(compare(x, y, "partial_rsa-rdm=euclidean", options), 0.270643, 1e-6);
}

TEST(Searches, TheThreadsChangeNothing) {
  const std::vector<double> values = random_values(4000, 5);
  for (const RowDesign design : {RowDesign::repeats, RowDesign::time}) {
    std::vector<Layer> layers;
    for (const size_t first : {0, 2000}) {
      const Representation input(MatrixView(&values[first], 40, 5));
      layers.push_back({"layer", input.in_runs(design, {10, 12, 8, 10})});
    }
    EXPECT_EQ(pairwise(layers, layers, {"all"}, {.threads = 4}).values,
              pairwise(layers, layers, {"all"}, {.threads = 1}).values);
  }
}

}  // namespace
}  // namespace similis
