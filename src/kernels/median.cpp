#include "kernels/median.hpp"

#include <bit>
#include <cstdint>

#include "representation/tile_reader.hpp"

namespace similis {
namespace {

/// The bits of a non-negative double, which sort as the numbers do.
using Key = std::uint64_t;

Key key_of(double value) { return std::bit_cast<Key>(value + 0.0); }  // −0 becomes +0
double value_of(Key key) { return std::bit_cast<double>(key); }

constexpr Key kLastKey = std::bit_cast<Key>(kInfinity);
constexpr unsigned kBinBits = 15;

/// The keys that may still hold the wanted rank.
struct Window {
  Key low;
  Key high;
  size_t count;

  /// Bins cover the top 16 binades; the first also takes everything below them.
  [[nodiscard]] Key floor() const { return high - std::min(high - low, (Key{1} << 56U) - 1); }
  [[nodiscard]] unsigned shift() const {
    return std::max(static_cast<unsigned>(std::bit_width(high - floor())), kBinBits) - kBinBits;
  }
};

struct Census {
  size_t zeros = 0;
  size_t below = 0;
  Key least = kLastKey;  ///< of those inside the window, as is `greatest`
  Key greatest = 0;
  Key least_above = kLastKey;

  void merge(const Census& other) {
    zeros += other.zeros;
    below += other.below;
    least = std::min(least, other.least);
    greatest = std::max(greatest, other.greatest);
    least_above = std::min(least_above, other.least_above);
  }
};

/// One pass over all pairs of rows. inside(slot, values, count) gets a tile's share of the window.
template <class T, class Inside>
Census take_census(const Gram<T>& gram, Window window, const Context& context,
                   const Inside& inside) {
  const Tiling tiling(gram.input().rows(), kTileSide);
  TileReader<T> reader(gram, tiling, true, context);
  std::vector<Census> parts(context.threads());
  context.for_each(tiling.count(), [&](size_t index, size_t slot) {
    const Tile tile = tiling[index];
    T* values = reader.read(tile, slot);
    Census census;
    size_t kept = 0;
    for_each_entry(tile, values, [&](size_t, size_t, T value) {
      const Key key = key_of(value);
      census.zeros += static_cast<size_t>(key == 0);
      census.below += static_cast<size_t>(key < window.low);
      // Keys up to `high` wrap around to the top, which spares a branch that would be a coin toss.
      census.least_above = std::min(census.least_above, key - (window.high + 1));
      if (key - window.low > window.high - window.low) return;
      census.least = std::min(census.least, key);
      census.greatest = std::max(census.greatest, key);
      values[kept++] = value;
    });
    census.least_above = std::min(census.least_above + window.high + 1, kLastKey);
    parts[slot].merge(census);
    inside(slot, values, kept);
  });
  Census total;
  for (const Census& part : parts) total.merge(part);
  return total;
}

/// The two middle entries, as ranks from 1 among the pairs i < j. Rank 0 is a zero of the diagonal.
std::array<size_t, 2> middle_ranks(Median median, size_t n, size_t zeros) {
  if (median == Median::nonzero) {
    const size_t positive = n * (n - 1) / 2 - zeros;
    return {zeros + (positive + 1) / 2, positive == 0 ? zeros : zeros + positive / 2 + 1};
  }
  const auto rank = [n](size_t position) { return position < n ? 0 : (position - n) / 2 + 1; };
  return {rank((n * n - 1) / 2), rank(n * n / 2)};
}

Window narrowed(Window window, const Census& census, const Buffer<size_t>& bins, size_t rank) {
  size_t bin = 0;
  for (size_t passed = census.below + bins[0]; passed < rank;) passed += bins[++bin];
  const Key start = window.floor() + (Key{bin} << window.shift());
  const Key last = start + (Key{1} << window.shift()) - 1;
  return {bin == 0 ? census.least : start, std::min(last, census.greatest), bins[bin]};
}

template <class T>
double find_median(const Gram<T>& gram, Median median, const Context& outer) {
  const size_t n = gram.input().rows();
  constexpr size_t kBins = size_t{1} << kBinBits;
  const Context context = outer.with_scratch(
      TileReader<T>::bytes_per_thread(gram, Tiling(n, kTileSide)) + real(kBins * sizeof(size_t)));
  const auto diagonal = gram.diagonal();
  // Twice the triangle inequality's bound. The entries of a precomputed matrix are at most 1.
  const double bound =
      8 * (gram.input().kind() == Kind::features ? *std::ranges::max_element(diagonal) : 1);
  Window window{0, key_of(bound), n * (n - 1) / 2};
  while (true) {
    const bool collect =
        window.count <= (size_t{1} << 19U) && context.affords(real(4 * window.count * sizeof(T)));
    Buffer<T> collected(context.budget(), collect ? window.count : 0);
    std::atomic<size_t> filled = 0;
    Buffer<size_t> bins(context.budget(), collect ? 0 : context.threads() * kBins, 0);
    const Census census =
        take_census(gram, window, context, [&](size_t slot, const T* values, size_t count) {
          if (collect) {
            std::copy_n(values, count, collected.data() + filled.fetch_add(count));
            return;
          }
          const Key floor = window.floor();
          const unsigned shift = window.shift();
          for (size_t i = 0; i < count; ++i) {
            ++bins[slot * kBins + ((std::max(key_of(values[i]), floor) - floor) >> shift)];
          }
        });
    const auto [lower, upper] = middle_ranks(median, n, census.zeros);
    if (upper <= census.zeros) return 0;
    if (collect || census.least == census.greatest) {
      const auto at_rank = [&](size_t rank) -> double {
        if (rank <= census.zeros) return 0;
        if (rank > census.below + window.count) return value_of(census.least_above);
        if (!collect) return value_of(census.least);
        T* wanted = &collected[rank - census.below - 1];
        std::nth_element(collected.begin(), wanted, collected.end());
        return *wanted;
      };
      return (at_rank(lower) + at_rank(upper)) / 2;
    }
    for (size_t i = kBins; i < bins.size(); ++i) bins[i % kBins] += bins[i];
    window = narrowed(window, census, bins, lower <= census.zeros ? upper : lower);
  }
}

template <class T>
struct FindMedian {
  Median median;
  const Gram<T>* gram;  ///< used only while computing
  [[nodiscard]] double compute(const CachedMatrix&, const Context& context) const {
    return find_median(*gram, median, context);
  }
  bool operator==(const FindMedian& other) const { return median == other.median; }
};

}  // namespace

template <class T>
double median_squared_distance(const Gram<T>& gram, Median median, const Context& context) {
  return *gram.input().get(FindMedian<T>{median, &gram}, context);
}

template double median_squared_distance(const Gram<float>&, Median, const Context&);
template double median_squared_distance(const Gram<double>&, Median, const Context&);

double least_squared_distance(const Gram<double>& gram, const Context& context) {
  const Tiling tiling(gram.input().rows(), kTileSide);
  const Census census = take_census(
      gram, {0, 0, 0}, context.with_scratch(TileReader<double>::bytes_per_thread(gram, tiling)),
      [](auto...) {});
  return census.zeros > 0 ? 0 : value_of(census.least_above);
}

}  // namespace similis
