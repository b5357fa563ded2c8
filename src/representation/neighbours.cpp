// A float32 pass shortlists a few more rows than are wanted. Where its rounding could have swapped
// two of them, they are compared in float64; where it could have left one out, a float64 pass
// decides.
#include "representation/neighbours.hpp"

#include <cmath>
#include <utility>

#include "algorithms/best_lists.hpp"
#include "representation/row_rounding.hpp"

namespace similis {
namespace {

constexpr size_t kSpareCandidates = 4;

/// Offers every entry of the tiles that touch a wanted strip of rows.
template <class T, class Lists>
void offer_tiles(const Gram<T>& gram, Nearness nearness, const std::vector<bool>& wanted,
                 Lists& lists, const Context& outer) {
  const Tiling tiling(gram.input().rows(), kTileSide);
  const size_t strips = tiling.strips();
  const bool distances = nearness == Nearness::euclidean;
  const T sign = distances ? -1 : 1;
  const Context context = outer.with_scratch(2 * TileReader<T>::bytes_per_thread(gram, tiling));
  TileReader<T> reader(gram, tiling, distances, context);
  Scratch<std::uint32_t> found(context, tiling.area() + 1);
  std::vector<std::mutex> locks(strips);
  const auto visit = [&](size_t a, size_t b, size_t slot) {
    const Tile tile = tiling[b * (b + 1) / 2 + a];
    T* keys = reader.read(tile, slot);
    if (nearness == Nearness::cosine) to_cosines(tile, keys, gram.diagonal());
    const std::lock_guard first(locks[a]);
    const auto second = a == b ? std::unique_lock<std::mutex>() : std::unique_lock(locks[b]);
    const size_t count =
        simd::typed<T>().find_reaching(keys, tile.shape(), sign, lists.floors() + tile.rows.begin,
                                       lists.floors() + tile.columns.begin, found[slot]);
    for (const std::uint32_t place : std::span(found[slot], count)) {
      const T key = sign * keys[(place >> 16U) * tile.stride + (place & 0xFFFFU)];
      const size_t i = tile.rows.begin + (place >> 16U);
      const size_t j = tile.columns.begin + (place & 0xFFFFU);
      lists.offer(i, {key, static_cast<std::uint32_t>(j)});
      lists.offer(j, {key, static_cast<std::uint32_t>(i)});
    }
  };
  // Each strip meets the half of the strips that follow it in a ring, so tasks are equally long and
  // seldom want the same lock.
  context.for_each(strips, [&](size_t a, size_t slot) {
    for (size_t offset = 0; 2 * offset < strips + (2 * a < strips ? 1 : 0); ++offset) {
      const size_t b = (a + offset) % strips;
      if (!wanted[a] && !wanted[b]) continue;
      context.checkpoint();
      visit(std::min(a, b), std::max(a, b), slot);
    }
    context.advance(1 / real(strips));
  });
}

/// The nearness of two rows, in float64. For the cosine, the input holds their directions.
class RowJudge {
 public:
  RowJudge(const CachedMatrix& input, Nearness nearness, const ProductRounding& product_rounding,
           const Context& context)
      : distances_(nearness != Nearness::inner_product),
        scaled_(input, distances_ ? Origin::mean : Origin::zero, context),
        // Centring would round the very digits in which two close rows differ.
        reader_(distances_ ? *input.reader() : scaled_),
        difference_rounding_(difference_rounding(input, context)),
        product_rounding_(product_rounding),
        rows_(2, input.columns(), context) {}

  void reorder(size_t row, std::span<Candidate<float>> close) {
    const std::span<const double> own = read(row, 0);
    exact_.clear();
    for (const Candidate<float>& candidate : close)
      exact_.push_back({key(own, read(candidate.index, 1)), candidate.index});
    std::ranges::sort(exact_, [](const auto& a, const auto& b) { return a.beats(b); });
    if (order_ties(exact_, distances_ ? difference_rounding_ : product_rounding_(row)).found)
      met_tie = true;
    for (size_t k = 0; k < close.size(); ++k) close[k].index = exact_[k].index;
  }

  bool met_tie = false;

 private:
  std::span<const double> read(size_t row, size_t place) {
    reader_.read({{row, 1}, {0, rows_.columns()}}, rows_.row(place).data(), rows_.columns());
    return rows_.row(place);
  }

  [[nodiscard]] double key(std::span<const double> a, std::span<const double> b) const {
    if (!distances_) return dot(a, b);
    return -simd::loops().squared_difference(a.data(), b.data(), 1, scaled_.scale(), a.size());
  }

  bool distances_;
  ScaledReader scaled_;
  const BlockReader& reader_;
  Rounding difference_rounding_;
  const ProductRounding& product_rounding_;
  Matrix rows_;
  std::vector<Candidate<double>> exact_;
};

/// Puts the first `count` in their exact order. False if a row beyond the list could be among them.
bool settle(size_t row, std::span<Candidate<float>> list, size_t count, double error,
            RowJudge& judge) {
  for (size_t begin = 0, end = 1; begin < count; begin = end++) {
    while (end < list.size() && double{list[end - 1].key} - list[end].key <= 2 * error) ++end;
    if (end == list.size()) return false;
    if (end - begin > 1) judge.reorder(row, list.subspan(begin, end - begin));
  }
  return true;
}

template <class T>
void record_list(std::span<const Candidate<T>> list, size_t row, Neighbours& result) {
  for (size_t k = 0; k < result.count; ++k) result.lists[row * result.count + k] = list[k].index;
}

bool has_any(const std::vector<bool>& strips) {
  return std::find(strips.begin(), strips.end(), true) != strips.end();
}

/// Returns which strips of rows are still in doubt.
std::vector<bool> search_in_float32(const CachedMatrix& input, Nearness nearness,
                                    Neighbours& result, const Context& context) {
  const bool distances = nearness == Nearness::euclidean;
  const Gram<float> gram(input, {distances ? Origin::mean : Origin::zero},
                         Gram<float>::storage_for_one_pass(input, context), context.step(0));
  const Range rows{0, input.rows()};
  const size_t strips = rows.pieces(kTileSide);
  Shortlists<float> lists(input.rows(), result.count + kSpareCandidates, context);
  offer_tiles(gram, distances ? nearness : Nearness::inner_product, std::vector(strips, true),
              lists, context);
  const ProductRounding product_rounding(input, gram.diagonal(), context);
  // An entry is a sum of runs of 128 products, of numbers that were rounded once themselves.
  const double p = real(input.columns());
  const double relative = (std::min(p, 128.0) + p / 128 + 8) * 0x1p-24;
  const double underflow = p * 0x1p-120;
  const double longest = std::ranges::max(gram.diagonal());
  std::vector<char> doubtful(strips);
  std::atomic<bool> tied = false;
  context.for_each(strips, [&](size_t strip, size_t) {
    RowJudge judge(input, nearness, product_rounding, context);
    const Range own = rows.piece(strip, kTileSide);
    for (size_t i = own.begin; i < own.end() && doubtful[strip] == 0; ++i) {
      const std::span<Candidate<float>> list = lists.close(i);
      const double norm = gram.diagonal()[i];
      // A row at a squared distance Q has a squared norm of at most 2(norm + Q).
      const double size = distances ? 3 * norm - 2 * list.back().key : std::sqrt(norm * longest);
      doubtful[strip] = settle(i, list, result.count, relative * size + underflow, judge) ? 0 : 1;
      record_list<float>(list, i, result);
    }
    if (judge.met_tie) tied = true;
  });
  result.tied = tied;
  return {doubtful.begin(), doubtful.end()};
}

void search_in_float64(const CachedMatrix& input, const MeasuredRows& points,
                       std::vector<bool> wanted, Neighbours& result, const Context& context) {
  const MeasuredProducts products(input, points, Gram<double>::storage_for_one_pass(input, context),
                                  context);
  BestLists lists(input.rows(), result.count, products.rounding, context);
  for (double share = 1; has_any(wanted); share = 0) {
    offer_tiles(products.gram, points.nearness, wanted, lists, context.step(share));
    const std::vector<bool> offered = std::exchange(wanted, std::vector(wanted.size(), false));
    for (size_t i = 0; i < input.rows(); ++i) {
      if (!offered[i / kTileSide] || lists.is_closed(i)) continue;
      const BestLists::List list = lists.close(i);
      result.tied = result.tied || list.has_tie;
      if (lists.is_closed(i)) {
        record_list(list.best_first, i, result);
      } else {
        wanted[i / kTileSide] = true;
      }
    }
  }
}

}  // namespace

Neighbours FindNeighbours::compute(const CachedMatrix& input, const Context& context) const {
  const size_t n = input.rows();
  require_nearer_rows(input, context);
  context.require(real(n) * real(count) * (sizeof(Candidate<double>) + sizeof(std::uint32_t)));
  Neighbours result{{context.budget(), n * count}, count};
  std::vector<bool> doubtful(divide_up(n, kTileSide), true);
  const bool starts_in_float32 = input.kind() == Kind::features && n > kTileSide && 8 * count < n &&
                                 context.options().precision != Precision::float64;
  const MeasuredRows points(input, nearness, context);
  if (starts_in_float32)
    doubtful = search_in_float32(input.over(points.rows.reader()), nearness, result, context);
  if (has_any(doubtful))
    search_in_float64(input, points, doubtful, result, context.step(starts_in_float32 ? 0 : 1));
  return result;
}

Neighbours FindNeighbours::reorder(const std::shared_ptr<const Neighbours>& original,
                                   const CachedMatrix& shuffled, const Context& context) const {
  // Two inputs that break ties alike look related, and a test must see that in its null too.
  if (original->tied) return compute(shuffled, context);
  const Order& order = *shuffled.order();
  Order places(order.size());
  for (std::uint32_t i = 0; i < order.size(); ++i) places[order[i]] = i;
  Neighbours result{{context.budget(), order.size() * count}, count};
  for (size_t i = 0; i < order.size(); ++i)
    std::ranges::transform(original->of(order[i], count), &result.lists[i * count],
                           [&](std::uint32_t row) { return places[row]; });
  return result;
}

}  // namespace similis
