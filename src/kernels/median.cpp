// A sample of pairs gives a narrow window that all but surely holds the wanted rank. One pass then
// counts the distances below the window, and keeps or bins those inside. Further passes are needed
// only if the window has missed or is too full, so the sample decides the time and never the value.
#include "kernels/median.hpp"

#include <bit>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <utility>

#include "representation/tile_reader.hpp"
#include "support/random.hpp"

namespace similis {
namespace {

constexpr unsigned kBinBits = 15;
constexpr size_t kBins = size_t{1} << kBinBits;

/// The distances that may still hold the wanted rank.
template <class T>
struct Window {
  /// The bits of a non-negative number, which sort as the numbers do.
  using Key = std::conditional_t<std::is_same_v<T, float>, std::uint32_t, std::uint64_t>;
  static Key key_of(T value) { return std::bit_cast<Key>(value + T{0}); }  // −0 becomes +0
  static T value_of(Key key) { return std::bit_cast<T>(key); }

  /// Bins cover the top 16 binades; the first also takes everything below them.
  [[nodiscard]] Key floor() const {
    return high - std::min(high - low, (Key{1} << (std::numeric_limits<T>::digits + 3)) - 1);
  }
  [[nodiscard]] unsigned shift() const {
    return std::max(static_cast<unsigned>(std::bit_width(high - floor())), kBinBits) - kBinBits;
  }
  /// Whether each bin holds one value.
  [[nodiscard]] bool has_exact_bins() const { return high - low < kBins; }

  Key low;
  Key high;
  size_t count;  ///< of the distances inside, or a little more if it comes from a sample
};

/// One pass over all pairs of rows. take(slot, values) gets a tile's share of the window.
template <class T, class Take>
simd::Sifted sift_distances(const Gram<T>& gram, T low, T high, const Context& context,
                            const Take& take) {
  const Tiling tiling(gram.input().rows(), kTileSide);
  TileReader<T> reader(gram, tiling, true, context);
  const auto add = [](const simd::Sifted& a, const simd::Sifted& b) {
    return simd::Sifted{a.zeros + b.zeros, a.below + b.below, a.inside + b.inside,
                        std::min(a.least_above, b.least_above)};
  };
  constexpr simd::Sifted kNothing{0, 0, 0, kInfinity};
  std::vector<simd::Sifted> parts(context.threads(), kNothing);
  context.for_each(tiling.count(), [&](size_t index, size_t slot) {
    const Tile tile = tiling[index];
    T* values = reader.read(tile, slot);
    const simd::Sifted sifted = simd::typed<T>().sift(values, tile.shape(), low, high, values);
    parts[slot] = add(parts[slot], sifted);
    take(slot, std::span<const T>(values, sifted.inside));
  });
  return std::accumulate(parts.begin(), parts.end(), kNothing, add);
}

/// What a pass finds in a window: the distances themselves, or else their counts in bins.
template <class T>
class Census {
 public:
  using Key = typename Window<T>::Key;

  Census(const Gram<T>& gram, Window<T> window, bool keeps, const Context& context)
      : window_(window) {
    keeps ? keep(gram, context) : bin(gram, context);
  }

  /// The distance of a rank that is inside the window or the first above it, if the pass tells.
  [[nodiscard]] std::optional<double> at(size_t rank) {
    if (rank <= counts.zeros) return 0;
    if (rank <= counts.below || rank > counts.below + counts.inside + 1) return std::nullopt;
    if (rank > counts.below + counts.inside) return counts.least_above;
    if (bins_.size() > 0) {
      const Window<T> bin = around(rank);
      return bin.low == bin.high ? std::optional(Window<T>::value_of(bin.low)) : std::nullopt;
    }
    if (counts.inside > kept_.size()) return std::nullopt;
    T* wanted = &kept_[rank - counts.below - 1];
    std::nth_element(kept_.begin(), wanted, kept_.begin() + counts.inside);
    return *wanted;
  }

  /// The narrowest window that is known to hold a rank which is inside this one.
  [[nodiscard]] Window<T> around(size_t rank) const {
    if (bins_.size() == 0) return {window_.low, window_.high, counts.inside};
    size_t bin = 0;
    for (size_t passed = counts.below + bins_[0]; passed < rank;) passed += bins_[++bin];
    const Key start = window_.floor() + (static_cast<Key>(bin) << window_.shift());
    const Key last = start + (Key{1} << window_.shift()) - 1;
    return {bin == 0 ? least_ : std::max(start, least_), std::min(last, greatest_), bins_[bin]};
  }

  simd::Sifted counts{};

 private:
  template <class Take>
  void pass(const Gram<T>& gram, const Context& context, const Take& take) {
    counts = sift_distances(gram, Window<T>::value_of(window_.low),
                            Window<T>::value_of(window_.high), context, take);
  }

  void keep(const Gram<T>& gram, const Context& context) {
    kept_ = {context.budget(), window_.count};
    std::atomic<size_t> filled = 0;
    pass(gram, context, [&](size_t, std::span<const T> values) {
      const size_t begin = filled.fetch_add(values.size());
      if (begin + values.size() <= kept_.size()) std::ranges::copy(values, kept_.begin() + begin);
    });
  }

  void bin(const Gram<T>& gram, const Context& context) {
    bins_ = {context.budget(), context.threads() * kBins, 0};
    std::vector<Key> least(context.threads(), window_.high);
    std::vector<Key> greatest(context.threads(), window_.low);
    pass(gram, context, [&](size_t slot, std::span<const T> values) {
      const Key floor = window_.floor();
      const unsigned shift = window_.shift();
      size_t* bins = &bins_[slot * kBins];
      Key low = least[slot];
      Key high = greatest[slot];
      for (const T value : values) {
        const Key key = Window<T>::key_of(value);
        low = std::min(low, key);
        high = std::max(high, key);
        ++bins[(std::max(key, floor) - floor) >> shift];
      }
      least[slot] = low;
      greatest[slot] = high;
    });
    least_ = std::ranges::min(least);
    greatest_ = std::ranges::max(greatest);
    for (size_t i = kBins; i < bins_.size(); ++i) bins_[i % kBins] += bins_[i];
  }

  Window<T> window_;
  Buffer<T> kept_;
  Buffer<size_t> bins_;
  Key least_ = 0;  ///< of those inside, as is `greatest_`
  Key greatest_ = 0;
};

/// Where a quantile lies, as ranks from 1 among the pairs i < j. Rank 0 is a zero of the diagonal.
struct QuantileRanks {
  QuantileRanks(double quantile, Median among, size_t n, size_t zeros) {
    const size_t entries = among == Median::all ? n * n : n * (n - 1) / 2 - zeros;
    if (entries == 0) return;
    const auto rank = [&](double place) {
      const auto position = static_cast<size_t>(place);
      if (among == Median::nonzero) return zeros + position + 1;
      return position < n ? 0 : (position - n) / 2 + 1;
    };
    const double place = quantile * real(entries - 1);
    lower = rank(std::floor(place));
    upper = rank(std::ceil(place));
    share = place - std::floor(place);
  }

  size_t lower = 0;
  size_t upper = 0;
  double share = 0;
};

/// The distances within each of some random groups of rows. Every row is in as many of these pairs
/// as any other, so a share of them varies no more than one of independent pairs would.
template <class T>
Buffer<T> sample_distances(const Gram<T>& gram, const Context& context) {
  const size_t n = gram.input().rows();
  auto order = std::make_shared<Order>(n);
  std::iota(order->begin(), order->end(), 0);
  Random(0).shuffle(*order);
  const CachedMatrix shuffled = CachedMatrix::shuffle(unowned(gram.input()), std::move(order));
  const Gram<T> sample(shuffled, {}, Storage::none, context.step(0));
  const Tiling tiling(n, std::min(round_up(n / 512 + 1, simd::kTileUnit), kTileSide / 2));
  const auto pairs_among = [](size_t rows) { return rows * (rows - 1) / 2; };
  const size_t side = tiling.side();
  Buffer<T> distances(context.budget(), n / side * pairs_among(side) + pairs_among(n % side));
  const Context pass = context.with_scratch(TileReader<T>::bytes_per_thread(sample, tiling));
  TileReader<T> reader(sample, tiling, true, pass);
  const double factor = std::pow(gram.scale() / sample.scale(), 2);
  pass.for_each(tiling.strips(), [&](size_t strip, size_t slot) {
    Tile tile = tiling.whole_tile(strip, strip);
    tile.upper = true;
    T* next = distances.data() + strip * pairs_among(side);
    for_each_entry(tile, reader.read(tile, slot),
                   [&](size_t, size_t, T value) { *next++ = static_cast<T>(value * factor); });
  });
  return distances;
}

/// Reaches four standard errors to each side of the sample's quantile.
template <class T>
Window<T> likely_window(Buffer<T> sample, double quantile, Median among, size_t n, Window<T> all) {
  const double size = real(sample.size());
  const double pairs_each = real(all.count) / size;
  const auto zeros = static_cast<size_t>(std::ranges::count(sample, T{0}));
  const QuantileRanks ranks(quantile, among, n,
                            std::min(static_cast<size_t>(real(zeros) * pairs_each), all.count));
  const double first = real(ranks.lower) / pairs_each - 2 * std::sqrt(size);
  const double last = first + 4 * std::sqrt(size);
  T* unsorted = sample.begin();
  const auto key_at = [&](double place) {
    T* wanted = &sample[static_cast<size_t>(place)];
    std::nth_element(std::exchange(unsorted, wanted), wanted, sample.end());
    return Window<T>::key_of(*wanted);
  };
  Window<T> window{first < 0 ? all.low : key_at(first), last >= size ? all.high : key_at(last), 0};
  const auto inside = std::ranges::count_if(sample, [&](T value) {
    return Window<T>::key_of(value) - window.low <= window.high - window.low;
  });
  window.count = static_cast<size_t>(1.25 * pairs_each * static_cast<double>(inside));
  return window;
}

/// A pass over stored products is cheap, and then not worth reading many columns again.
template <class T>
bool is_worth_sampling(const Gram<T>& gram, const Context& context) {
  const CachedMatrix& input = gram.input();
  return (gram.storage() != Storage::whole || input.rows() > 4 * input.columns()) &&
         context.affords(real(input.rows() * kTileSide / 2 * sizeof(T)));
}

template <class T>
struct FindMedian {
  Median median;
  const Gram<T>* gram;  ///< used only while computing
  [[nodiscard]] double compute(const CachedMatrix&, const Context& context) const {
    const Straddle middle = squared_distance_quantile(*gram, 0.5, median, context);
    return (middle.lower + middle.upper) / 2;
  }
  bool operator==(const FindMedian& other) const { return median == other.median; }
};

}  // namespace

template <class T>
Straddle squared_distance_quantile(const Gram<T>& gram, double quantile, Median among,
                                   const Context& context) {
  const size_t n = gram.input().rows();
  const Context pass = context.with_scratch(
      TileReader<T>::bytes_per_thread(gram, Tiling(n, kTileSide)) + real(kBins * sizeof(size_t)));
  // Twice the triangle inequality's bound. The entries of a precomputed matrix are at most 1.
  const double bound =
      8 * (gram.input().kind() == Kind::features ? std::ranges::max(gram.diagonal()) : 1);
  const Window<T> all{0, Window<T>::key_of(static_cast<T>(bound)), n * (n - 1) / 2};
  Window<T> window = all;
  if (all.count > kBins && is_worth_sampling(gram, context))
    window = likely_window(sample_distances(gram, context), quantile, among, n, all);
  while (true) {
    const bool keeps =
        window.count <= kBins || (!window.has_exact_bins() && window.count <= all.count / 8 &&
                                  pass.affords(real(2 * window.count * sizeof(T))));
    Census<T> census(gram, window, keeps, pass);
    const auto [zeros, below, inside, least_above] = census.counts;
    const QuantileRanks ranks(quantile, among, n, zeros);
    const std::optional<double> lower = census.at(ranks.lower);
    const std::optional<double> upper = ranks.upper == ranks.lower ? lower : census.at(ranks.upper);
    if (lower && upper) return {*lower, *upper, ranks.share};
    const size_t rank = ranks.lower <= zeros ? ranks.upper : ranks.lower;
    if (rank <= below) {
      window = {all.low, window.low - 1, below};
    } else if (rank > below + inside) {
      window = {window.high + 1, all.high, all.count - below - inside};
    } else {
      window = census.around(rank);
    }
  }
}

template <class T>
double median_squared_distance(const Gram<T>& gram, Median median, const Context& context) {
  return *gram.input().get(FindMedian<T>{median, &gram}, context);
}

template Straddle squared_distance_quantile(const Gram<double>&, double, Median, const Context&);
template double median_squared_distance(const Gram<float>&, Median, const Context&);
template double median_squared_distance(const Gram<double>&, Median, const Context&);

double least_squared_distance(const Gram<double>& gram, const Context& context) {
  const Tiling tiling(gram.input().rows(), kTileSide);
  const simd::Sifted sifted = sift_distances(
      gram, 0.0, 0.0, context.with_scratch(TileReader<double>::bytes_per_thread(gram, tiling)),
      [](auto...) {});
  return sifted.zeros > 0 ? 0 : sifted.least_above;
}

}  // namespace similis
