// Sorting, counting concordance and finding quantiles, against the obvious ways.
#include <gtest/gtest.h>

#include <cmath>
#include <numeric>

#include "algorithms/kendall.hpp"
#include "kernels/median.hpp"
#include "representation/tile_reader.hpp"
#include "support/random.hpp"

namespace similis {
namespace {

using Draw = double (*)(Random&);

const std::array<Draw, 7> kDraws = {
    [](Random& random) { return random.normal(); },
    [](Random& random) { return std::round(random.normal()); },
    [](Random& random) { return std::round(20'000 * random.normal()); },
    [](Random& random) { return std::max(random.normal(), 0.0); },
    [](Random& random) { return random.below(500) == 0 ? 1e200 : 1 + 1e-14 * random.normal(); },
    [](Random& random) { return random.normal() * std::pow(10, 600 * random.uniform() - 300); },
    [](Random& random) { return random.below(9) == 0 ? -kInfinity : random.normal(); },
};

std::vector<double> drawn_values(Draw draw, size_t size, std::uint64_t seed) {
  Random random(seed);
  std::vector<double> values(size);
  for (double& value : values) value = draw(random);
  return values;
}

TEST(RdmOrder, RanksAreThoseOfAPlainSort) {
  const Options options{.threads = 3};
  Call call(options);
  const Context context(call);
  for (const size_t size : {0, 1, 12, 13, 700, 20'001, 140'000}) {
    Sorter sorter(size, context);
    for (const Draw draw : kDraws) {
      const std::vector<double> values = drawn_values(draw, size, size);
      std::vector<double> sorted = values;
      std::ranges::sort(sorted);
      std::vector<std::int32_t> ranks(size);
      sorter.centred_ranks(values, ranks.data());
      for (size_t i = 0; i < size; i += 1 + size / 5000) {
        const auto [first, end] = std::equal_range(sorted.begin(), sorted.end(), values[i]);
        ASSERT_EQ(ranks[i], (first - sorted.begin()) + (end - sorted.end()));
      }
    }
  }
}

TEST(RdmOrder, ConcordanceMatchesPlainCounting) {
  const Options options;
  Call call(options);
  const Context context(call);
  for (const size_t size : {1, 2, 128, 129, 1000}) {
    for (size_t kinds = 0; kinds < 16; ++kinds) {
      const std::vector<double> x = drawn_values(kDraws.at(kinds / 4), size, 1);
      const std::vector<double> y = drawn_values(kDraws.at(kinds % 4), size, 2);
      std::array<std::int64_t, 4> expected{};
      for (size_t a = 0; a < size; ++a) {
        for (size_t b = 0; b < a; ++b) {
          const double product = (x[a] - x[b]) * (y[a] - y[b]);
          ++expected.at(product > 0 ? 0 : product < 0 ? 2 : x[a] == x[b] && y[a] == y[b] ? 1 : 3);
        }
      }
      const PairCounts counts = count_concordance({x, context}, {y, context}, context);
      EXPECT_EQ((std::array{counts.concordant, counts.tied_in_both, counts.discordant,
                            counts.tied_in_one}),
                expected);
    }
  }
}

TEST(RdmOrder, AVeryLongVectorIsCountedInParallel) {
  const Options options{.threads = 3};
  Call call(options);
  const Context context(call);
  // A transposed grid: two cells change their order if one is above and right of the other.
  constexpr std::int64_t kRows = 1031;
  constexpr std::int64_t kColumns = 1033;
  std::vector<double> by_rows(kRows * kColumns);
  std::vector<double> by_columns;
  std::iota(by_rows.begin(), by_rows.end(), 0);
  for (std::int64_t row = 0; row < kRows; ++row) {
    for (std::int64_t column = 0; column < kColumns; ++column)
      by_columns.push_back(static_cast<double>(column * kRows + row));
  }
  EXPECT_EQ(count_concordance({by_rows, context}, {by_columns, context}, context).discordant,
            kRows * (kRows - 1) * kColumns * (kColumns - 1) / 4);
}

/// All n² of them, sorted.
template <class T>
std::vector<double> sorted_distances(const Gram<T>& gram, const Context& context) {
  const Tiling tiling(gram.input().rows(), kTileSide);
  TileReader<T> reader(gram, tiling, true, context);
  std::vector<double> all(gram.input().rows());
  for (size_t index = 0; index < tiling.count(); ++index) {
    for_each_entry(tiling[index], reader.read(tiling[index], 0),
                   [&](size_t, size_t, T value) { all.insert(all.end(), 2, value); });
  }
  std::ranges::sort(all);
  return all;
}

TEST(EngineQuantiles, AreExactWhetherOrNotTheSampleMisleads) {
  constexpr size_t kRows = 400;
  const Options options{.threads = 2};
  Call call(options);
  const Context context(call);
  // The sample pairs rows that are neighbours in this order, so sorting by it misleads the sample.
  Order order(kRows);
  std::iota(order.begin(), order.end(), 0);
  Random(0).shuffle(order);
  for (size_t kind = 0; kind < 6; ++kind) {
    std::vector<double> rows = drawn_values(kDraws.at(kind % 4), kRows, kind);
    std::vector<double> sorted = rows;
    std::ranges::sort(sorted);
    for (size_t i = 0; i < kRows && kind >= 4; ++i) rows[order[i]] = sorted[i];
    const CachedMatrix input = input_over({rows.data(), kRows, 1});
    const Gram<double> gram(input, {}, Storage::packed, context);
    const std::vector<double> all = sorted_distances(gram, context);
    for (const double quantile : {1e-9, 0.01, 0.5, 0.9, 1.0}) {
      const double place = quantile * real(all.size() - 1);
      const Straddle found = squared_distance_quantile(gram, quantile, Median::all, context);
      EXPECT_EQ(found.lower, all[static_cast<size_t>(place)]) << kind << " at " << quantile;
      EXPECT_EQ(found.upper, all[static_cast<size_t>(std::ceil(place))]);
    }
    const Gram<float> single(input, {}, Storage::packed, context);
    std::vector<double> positive = sorted_distances(single, context);
    std::erase(positive, 0);
    EXPECT_EQ(median_squared_distance(single, Median::nonzero, context),
              (positive[positive.size() / 2 - 1] + positive[positive.size() / 2]) / 2);
  }
}

}  // namespace
}  // namespace similis
