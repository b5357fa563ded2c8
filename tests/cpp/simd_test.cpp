#include <gtest/gtest.h>

#include <cmath>
#include <numeric>

#include "random.hpp"
#include "simd/dispatch.hpp"
#include "support/sizes.hpp"

namespace similis {
namespace {

template <class T>
class Simd : public testing::Test {};
using Precisions = testing::Types<float, double>;
TYPED_TEST_SUITE(Simd, Precisions, );

TYPED_TEST(Simd, ExponentialsAreGoodToAFewUnitsInTheLastPlace) {
  using T = TypeParam;
  constexpr size_t kCount = 4096;
  std::vector<T> in(kCount);
  for (size_t i = 1; i < kCount; ++i) in[i] = static_cast<T>(-std::exp(7.5 - real(i) / 100));
  for (const simd::Loops* table : simd::supported_loops()) {
    for (const simd::Curve curve : {simd::Curve::exp, simd::Curve::expm1}) {
      std::vector<T> out(kCount);
      std::vector<double> margins(kCount + 1);
      simd::typed<T>(*table).map_entries(in.data(), {1, kCount, kCount, false}, {.curve = curve},
                                         out.data(), margins.data(), &margins[1]);
      for (size_t i = 0; i < kCount; ++i) {
        const double x = in[i];
        const double exact = curve == simd::Curve::exp ? std::exp(x) : std::expm1(x);
        const double bound = 2 * std::numeric_limits<T>::epsilon() * std::abs(exact);
        ASSERT_NEAR(out[i], exact, bound + 2 * std::numeric_limits<T>::min())
            << table->name << " at " << x;
      }
    }
  }
}

TYPED_TEST(Simd, ProductsMatchPlainLoopsAndTieForEqualRows) {
  using T = TypeParam;
  constexpr size_t kPanel = simd::kPanelRows<T>;
  for (const simd::Loops* table : simd::supported_loops()) {
    for (const auto& [n, p] : {std::pair<size_t, size_t>{2, 1}, {17, 129}, {70, 300}}) {
      std::vector<double> rows = random_values(n * p, 3);
      std::copy_n(rows.data(), p, &rows[(n - 1) * p]);
      const size_t side = round_up(n, kPanel);
      std::vector<T> panels(side * p);
      const auto& loops = simd::typed<T>(*table);
      for (size_t i = 0; i < n; i += kPanel) {
        loops.interleave(&rows[i * p], {std::min(kPanel, n - i), p, p}, &panels[i * p]);
      }
      std::vector<T> sums(side * side);
      std::vector<T> maxima(side * side);
      loops.dot_products({panels.data(), panels.data(), p}, {n, n, side, false}, false,
                         sums.data());
      loops.max_products({panels.data(), panels.data(), p}, {n, n, side, false}, false,
                         maxima.data());
      std::vector<T> upper(side * side);
      loops.dot_products({panels.data(), panels.data(), p}, {n, n, side, true}, false,
                         upper.data());
      const double tolerance = 16 * real(p) * std::numeric_limits<T>::epsilon();
      for (size_t i = 0; i < n; ++i) {
        for (size_t j = 0; j < n; ++j) {
          double sum = 0;
          double most = -kInfinity;
          for (size_t k = 0; k < p; ++k) {
            sum += rows[i * p + k] * rows[j * p + k];
            most = std::max(most, rows[i * p + k] * rows[j * p + k]);
          }
          ASSERT_NEAR(sums[i * side + j], sum, tolerance) << table->name;
          ASSERT_NEAR(maxima[i * side + j], most, tolerance) << table->name;
          ASSERT_TRUE(j < i || upper[i * side + j] == sums[i * side + j]) << table->name;
        }
        ASSERT_EQ(sums[i], sums[i * side + n - 1]) << table->name;
      }
    }
  }
}

TYPED_TEST(Simd, DotsMatchPlainLoopsAtEveryLength) {
  using T = TypeParam;
  const std::vector<T> values = random_values<T>(5100, 4);
  const std::array vectors = {values.data(), &values[3], &values[50], &values[77]};
  for (const simd::Loops* table : simd::supported_loops()) {
    for (const size_t size : {0, 1, 7, 16, 63, 64, 65, 5000}) {
      std::array<double, 16> sums{};
      simd::typed<T>(*table).dots_4x4(vectors.data(), vectors.data(), size, sums.data());
      for (size_t k = 0; k < 16; ++k) {
        double exact = 0;
        for (size_t i = 0; i < size; ++i) exact += double{vectors[k / 4][i]} * vectors[k % 4][i];
        const double tolerance = 32 * real(size) * std::numeric_limits<T>::epsilon();
        EXPECT_NEAR(sums[k], exact, tolerance);
        EXPECT_NEAR(simd::typed<T>(*table).dot(vectors[k / 4], vectors[k % 4], size), exact,
                    tolerance);
      }
    }
  }
}

TYPED_TEST(Simd, FindsTheEntriesThatReachAFloor) {
  using T = TypeParam;
  constexpr size_t kSide = simd::kTileUnit;
  alignas(64) std::array<T, kSide * kSide> tile{};
  std::ranges::copy(random_values<T>(tile.size(), 5), tile.begin());
  const std::vector<T> floors = random_values<T>(2 * kSide, 6);
  for (const simd::Loops* table : simd::supported_loops()) {
    for (const simd::TileShape shape :
         {simd::TileShape{37, 37, kSide, true}, {5, 41, kSide, false}}) {
      std::vector<std::uint32_t> expected;
      for (size_t i = 0; i < shape.rows; ++i) {
        for (size_t j = shape.upper ? i + 1 : 0; j < shape.columns; ++j) {
          if (-tile.at(i * kSide + j) >= std::min(floors[i], floors[kSide + j]))
            expected.push_back(static_cast<std::uint32_t>(65536 * i + j));
        }
      }
      std::vector<std::uint32_t> found(tile.size() + 1);
      found.resize(simd::typed<T>(*table).find_reaching(tile.data(), shape, -1, floors.data(),
                                                        &floors[kSide], found.data()));
      EXPECT_EQ(found, expected) << table->name;
    }
  }
}

TYPED_TEST(Simd, SiftingMatchesAPlainLoopAndMayOverwriteItsTile) {
  using T = TypeParam;
  constexpr size_t kSide = 3 * simd::kTileUnit;
  std::vector<T> values = random_values<T>(kSide * kSide, 7);
  for (T& value : values) value = std::round(8 * std::abs(value));
  for (const simd::Loops* table : simd::supported_loops()) {
    for (const simd::TileShape shape :
         {simd::TileShape{141, 141, kSide, true}, {5, 128, kSide, false}, {1, 0, kSide, false}}) {
      std::vector<T> counted;
      for (size_t i = 0; i < shape.rows; ++i) {
        for (size_t j = shape.upper ? i + 1 : 0; j < shape.columns; ++j)
          counted.push_back(values[i * kSide + j]);
      }
      std::vector<T> tile = values;
      const simd::Sifted sifted =
          simd::typed<T>(*table).sift(tile.data(), shape, 3, 5, tile.data());
      EXPECT_EQ(sifted.least_above, counted.empty() ? kInfinity : 6) << table->name;
      EXPECT_EQ(sifted.zeros, static_cast<size_t>(std::ranges::count(counted, 0)));
      EXPECT_EQ(sifted.below, std::erase_if(counted, [](T value) { return value < 3; }));
      std::erase_if(counted, [](T value) { return value > 5; });
      tile.resize(sifted.inside);
      EXPECT_EQ(tile, counted) << table->name;
    }
  }
}

TEST(Simd, InversionsMatchAPlainCountAtEveryLength) {
  constexpr size_t kMost = size_t{1} << simd::kInversionBits;
  std::vector<std::uint32_t> mixed(kMost);
  std::vector<std::uint32_t> falling(kMost);
  for (std::uint32_t i = 0; i < kMost; ++i) {
    mixed[i] = i * i * 2654435761U;
    falling[i] = ~(i << 9U);
  }
  for (const simd::Loops* table : simd::supported_loops()) {
    for (const auto& values : {mixed, falling}) {
      const auto digit = [&](size_t i) { return (values[i] >> 9U) % kMost; };
      size_t expected = 0;
      for (size_t size = 1; size <= kMost; ++size) {
        for (size_t i = 0; i < size; ++i) expected += digit(i) > digit(size - 1) ? 1 : 0;
        ASSERT_EQ(table->count_digit_inversions(values.data(), size, 9), expected) << table->name;
      }
    }
  }
}

TYPED_TEST(Simd, GathersMatchPlainLoops) {
  using T = TypeParam;
  constexpr size_t kRows = simd::kPanelRows<T>;
  constexpr size_t kSize = 3 * kRows;
  const std::vector<T> values = random_values<T>(kRows * kSize, 12);
  const std::vector<std::uint32_t> positions = {5, 0, kSize - 1, 5, 17};
  std::vector<const T*> rows;
  for (size_t i = 0; i < kRows; ++i) rows.push_back(&values[(kRows - 1 - i) * kSize]);
  for (const simd::Loops* table : simd::supported_loops()) {
    std::vector<T> panel(values.size());
    std::vector<T> lines(positions.size() * kRows);
    std::vector<T> entries(positions.size());
    simd::typed<T>(*table).interleave_rows(rows.data(), kSize, panel.data());
    simd::typed<T>(*table).gather_lines(panel.data(), positions.data(), positions.size(),
                                        lines.data());
    simd::typed<T>(*table).gather(values.data(), positions.data(), positions.size(),
                                  entries.data());
    for (size_t k = 0; k < lines.size(); ++k)
      ASSERT_EQ(lines[k], rows[k % kRows][positions[k / kRows]]) << table->name;
    for (size_t k = 0; k < entries.size(); ++k)
      ASSERT_EQ(entries[k], values[positions[k]]) << table->name;
  }
}

TYPED_TEST(Simd, GatheredDotsMatchPlainLoops) {
  using T = TypeParam;
  constexpr size_t kLine = simd::kPanelRows<T>;
  for (const size_t lines : {1, 3, 4, 37, 1001}) {
    const std::vector<T> a = random_values<T>(lines * kLine, 13);
    const std::vector<T> panel = random_values<T>(lines * kLine, 14);
    std::vector<std::uint32_t> positions;
    double exact = 0;
    for (size_t i = 0; i < lines; ++i) {
      positions.push_back(static_cast<std::uint32_t>((5 * i + 2) % lines));
      for (size_t k = 0; k < kLine; ++k)
        exact += double{a[i * kLine + k]} * panel[positions[i] * kLine + k];
    }
    for (const simd::Loops* table : simd::supported_loops()) {
      EXPECT_NEAR(
          simd::typed<T>(*table).dot_gathered(a.data(), panel.data(), positions.data(), lines),
          exact, 4 * real(a.size()) * std::numeric_limits<T>::epsilon())
          << table->name;
    }
  }
}

TYPED_TEST(Simd, RowLoopsStopAtTheEndOfEachRow) {
  using T = TypeParam;
  constexpr size_t kRows = 3;
  constexpr size_t kStride = 24;
  constexpr double kUntouched = 7;
  for (const simd::Loops* table : simd::supported_loops()) {
    for (size_t width = 1; width < kStride; ++width) {
      const simd::Extent extent{kRows, width, kStride};
      const std::vector<T> in = random_values<T>(kRows * width, 15);
      const std::vector<double> first = random_values(width, 16);
      std::vector<double> values(kRows * kStride, kUntouched);
      std::vector<double> sums(width);
      std::vector<double> spreads(width);
      std::vector<double> norms(kRows);
      simd::typed<T>(*table).widen(in.data(), static_cast<std::ptrdiff_t>(width), extent,
                                   values.data());
      table->summarise_columns(values.data(), extent, first.data(), sums.data(), spreads.data());
      table->centre_columns(values.data(), extent, first.data(), sums.data(), 2);
      table->add_squared_norms(values.data(), extent, norms.data());

      std::vector<double> centred(values.size(), kUntouched);
      for (size_t j = 0; j < width; ++j) {
        const auto deviation = [&](size_t i) { return in[i * width + j] - first[j]; };
        ASSERT_EQ(sums[j], deviation(0) + deviation(1) + deviation(2)) << table->name;
        ASSERT_EQ(spreads[j], std::max({std::abs(deviation(0)), std::abs(deviation(1)),
                                        std::abs(deviation(2))}));
        for (size_t i = 0; i < kRows; ++i) centred[i * kStride + j] = 2 * (deviation(i) - sums[j]);
      }
      ASSERT_EQ(values, centred) << table->name;
      for (size_t i = 0; i < kRows; ++i) {
        const double* row = &centred[i * kStride];
        ASSERT_NEAR(norms[i], std::inner_product(row, row + width, row, 0.0), 1e-14 * norms[i]);
      }
    }
  }
}

TEST(Simd, SquaresAreSummedOverTheEntriesThatCount) {
  constexpr size_t kSide = simd::kTileUnit;
  alignas(64) std::array<double, kSide * kSide> tile{};
  std::ranges::copy(random_values(tile.size(), 17), tile.begin());
  for (const simd::TileShape shape :
       {simd::TileShape{37, 37, kSide, true}, {5, 41, kSide, false}, {1, 1, kSide, true}}) {
    double exact = 0;
    for (size_t i = 0; i < shape.rows; ++i) {
      for (size_t j = shape.upper ? i + 1 : 0; j < shape.columns; ++j)
        exact += tile.at(i * kSide + j) * tile.at(i * kSide + j);
    }
    for (const simd::Loops* table : simd::supported_loops())
      EXPECT_NEAR(table->sum_squares(tile.data(), shape), exact, 1e-14 * exact) << table->name;
  }
}

TEST(Simd, ProjectionsMatchPlainLoops) {
  for (const auto& [n, p] : {std::pair<size_t, size_t>{1, 1}, {8, 16}, {19, 13}}) {
    const std::vector<double> rows = random_values(n * p, 18);
    const std::vector<double> direction = random_values(p, 19);
    std::vector<double> exact(p, 1);
    for (size_t i = 0; i < n; ++i) {
      const double weight =
          std::inner_product(direction.begin(), direction.end(), &rows[i * p], 0.0);
      for (size_t j = 0; j < p; ++j) exact[j] += weight * rows[i * p + j];
    }
    for (const simd::Loops* table : simd::supported_loops()) {
      std::vector<double> sums(p, 1);
      table->add_projections(rows.data(), {n, p, p}, direction.data(), sums.data());
      for (size_t j = 0; j < p; ++j) EXPECT_NEAR(sums[j], exact[j], 1e-12) << table->name;
    }
  }
}

TEST(Simd, PathSearchLoopsMatchPlainOnes) {
  for (const simd::Loops* table : simd::supported_loops()) {
    for (const size_t size : {1, 7, 16, 53}) {
      const std::vector<double> prices = random_values(size, 7);
      const std::vector<double> gains = random_values(size, 8);
      const std::vector<double> ranks = random_values(size, 9);
      const std::vector<double> before = random_values(size, 10);
      std::vector<double> distances = before;
      std::vector<double> sources(size);
      const double rank =
          table->relax({prices.data(), ranks.data(), distances.data(), sources.data(), size},
                       gains.data(), 0.25, 3);
      double largest = -kInfinity;
      for (size_t j = 0; j < size; ++j) {
        const double offered = prices[j] - gains[j] + 0.25;
        largest = std::max(largest, prices[j] - gains[j]);
        EXPECT_EQ(distances[j], std::min(offered, before[j]));
        EXPECT_EQ(sources[j], offered < before[j] ? 3 : 0);
      }
      EXPECT_EQ(rank, ranks.begin()[std::ranges::min_element(distances) - distances.begin()]);
      EXPECT_EQ(table->largest_difference(prices.data(), gains.data(), size), largest);
    }
  }
}

TEST(Simd, SparseStepsMatchPlainLoops) {
  constexpr size_t kWidth = simd::kSparseVectors;
  const std::vector<size_t> starts = {0, 2, 2, 3};
  const std::vector<std::uint32_t> columns = {1, 2, 0};
  const std::vector<double> values = {0.5, -2, 4};
  const std::vector<double> current = random_values(3 * kWidth, 11);
  for (const simd::Loops* table : simd::supported_loops()) {
    std::vector<double> other(3 * kWidth, 1);
    table->sparse_step({starts.data(), columns.data(), values.data(), 3}, 2, current.data(),
                       other.data());
    for (size_t v = 0; v < kWidth; ++v) {
      EXPECT_NEAR(other[v], current[kWidth + v] - 4 * current[2 * kWidth + v] - 1, 1e-14);
      EXPECT_EQ(other[kWidth + v], -1);
      EXPECT_NEAR(other[2 * kWidth + v], 8 * current[v] - 1, 1e-14);
    }
  }
}

}  // namespace
}  // namespace similis
