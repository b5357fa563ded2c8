// Once ties are broken so as to agree with the other vector, the discordant pairs are the
// inversions of a permutation. A long one is first dealt into buckets that fit the cache.
#include "algorithms/kendall.hpp"

#include <bit>
#include <cmath>
#include <numeric>

#include "simd/dispatch.hpp"

namespace similis {
namespace {

using Place = std::uint32_t;

constexpr size_t kInversionBlock = size_t{1} << simd::kInversionBits;
constexpr size_t kPlacesPerCheck = size_t{1} << 20U;

bool is_tied(Place place) { return (place & Ordering::kTied) != 0; }

/// Calls visit(i) for each i below `size`, and stops if the call is stopped.
template <class Visit>
void for_each_place(size_t size, const Context& context, const Visit& visit) {
  for (size_t begin = 0; begin < size; begin += kPlacesPerCheck) {
    if (begin > 0) context.checkpoint();
    const size_t end = std::min(size, begin + kPlacesPerCheck);
    for (size_t i = begin; i < end; ++i) visit(i);
  }
}

/// Turns places into positions: a tie gives out its own to those who ask, in turn.
class TieBreaker {
 public:
  TieBreaker(std::span<const TieGroup> ties, const Context& context) {
    if (ties.empty()) return;
    next_ = {context.budget(), ties.size()};
    std::ranges::transform(ties, next_.begin(), &TieGroup::begin);
  }

  Place operator()(Place place) {
    return is_tied(place) ? next_[place - Ordering::kTied]++ : place;
  }

 private:
  Buffer<Place> next_;
};

/// Writes y's places in the order of x, and within x's ties in any order.
void arrange_places(const Ordering& x, const Ordering& y, Place* out, const Context& context) {
  TieBreaker position(x.ties(), context);
  for_each_place(x.places().size(), context, [&, from = x.places(), places = y.places()](size_t i) {
    out[position(from[i])] = places[i];
  });
}

/// The same, but within x's ties in the order of y.
void arrange_by_both(const Ordering& x, const Ordering& y, Place* out, Place* spare,
                     const Context& context) {
  const size_t size = x.places().size();
  const auto is_short = [](TieGroup tie) { return tie.end - tie.begin <= 16; };
  if (x.tied_values() <= size / 8 && std::ranges::all_of(x.ties(), is_short)) {
    arrange_places(x, y, out, context);
    const auto first_position = [ties = y.ties()](Place place) {
      return is_tied(place) ? ties[place - Ordering::kTied].begin : place;
    };
    for (const TieGroup tie : x.ties())
      std::ranges::sort(out + tie.begin, out + tie.end, {}, first_position);
    return;
  }
  arrange_places(y, x, spare, context);
  TieBreaker position(x.ties(), context);
  size_t tie = 0;
  for_each_place(size, context, [&, ties = y.ties()](size_t k) {
    if (tie < ties.size() && k == ties[tie].end) ++tie;
    const bool tied = tie < ties.size() && k >= ties[tie].begin;
    out[position(spare[k])] = static_cast<Place>(tied ? Ordering::kTied + tie : k);
  });
}

std::int64_t count_joint_ties(const Place* arranged, std::span<const TieGroup> ties) {
  std::int64_t pairs = 0;
  for (const TieGroup tie : ties) {
    std::int64_t run = 0;
    for (size_t k = tie.begin + 1; k < tie.end; ++k) {
      run = (run + 1) * static_cast<std::int64_t>(arranged[k] == arranged[k - 1]);
      pairs += run;
    }
  }
  return pairs;
}

/// Moves the values to buckets by their digit from `shift` up, and keeps their order in each.
/// Returns the inversions between buckets.
std::uint64_t deal_by_digit(std::span<const Place> values, unsigned shift, Place* out,
                            const Context& context) {
  const size_t buckets = ((values.size() - 1) >> shift) + 1;
  const auto mask = static_cast<Place>(std::bit_ceil(buckets) - 1);
  std::array<Place, kInversionBlock> cursors;
  std::array<Place, kInversionBlock> greater;  // among the blocks before this one
  for (Place bucket = 0; bucket < buckets; ++bucket) cursors[bucket] = bucket << shift;
  const auto count_within = simd::loops().count_digit_inversions;
  std::uint64_t total = 0;
  for (size_t begin = 0; begin < values.size(); begin += kInversionBlock) {
    if ((begin + kInversionBlock) % kPlacesPerCheck == 0) context.checkpoint();
    const auto block = values.subspan(begin, std::min(kInversionBlock, values.size() - begin));
    auto rest = static_cast<Place>(begin);
    for (Place bucket = 0, start = 0; bucket < buckets; ++bucket, start += Place{1} << shift)
      greater[bucket] = rest -= cursors[bucket] - start;
    total += count_within(block.data(), block.size(), shift);
    for (const Place value : block) {
      const Place bucket = (value >> shift) & mask;
      total += greater[bucket];
      out[cursors[bucket]++] = value;
    }
  }
  return total;
}

/// Of values whose low bits are a permutation, and whose others are equal. Overwrites both arrays.
std::uint64_t count_inversions(std::span<Place> values, Place* spare, const Context& context) {
  const Range all{0, values.size()};
  if (all.size <= simd::kLongestPermutation)
    return simd::loops().count_inversions(values.data(), all.size, spare);
  const unsigned shift = static_cast<unsigned>(std::bit_width(all.size - 1)) - simd::kInversionBits;
  const std::uint64_t total = deal_by_digit(values, shift, spare, context);
  const size_t step = size_t{1} << shift;
  std::vector<std::uint64_t> parts(all.pieces(step));
  context.for_each(parts.size(), [&](size_t bucket, size_t) {
    const Range own = all.piece(bucket, step);
    parts[bucket] = count_inversions({spare + own.begin, own.size}, &values[own.begin], context);
  });
  return std::accumulate(parts.begin(), parts.end(), total);
}

Sorter sorted_values(std::span<const double> values, const Context& context, Rounding rounding) {
  Sorter sorter(values.size(), context, rounding);
  sorter.sort(values);
  return sorter;
}

}  // namespace

Ordering::Ordering(std::span<const double> values, const Context& context, Rounding rounding)
    : Ordering(sorted_values(values, context, rounding), context) {}

Ordering::Ordering(const Sorter& sorter, const Context& context)
    : places_(context.budget(), sorter.size()) {
  sorter.label(
      places_.data(), [](size_t position) { return static_cast<Place>(position); },
      [](size_t tie) { return static_cast<Place>(kTied + tie); });
  keep_ties(sorter.ties(), context);
}

void Ordering::keep_ties(std::span<const TieGroup> ties, const Context& context) {
  if (ties.empty()) return;
  ties_ = {context.budget(), ties.size()};
  std::ranges::copy(ties, ties_.begin());
  for (const TieGroup tie : ties) {
    const std::uint64_t size = tie.end - tie.begin;
    tied_values_ += size;
    tied_pairs_ += size * (size - 1) / 2;
  }
}

void Ordering::centred_ranks(std::span<double> out) const {
  const double size = real(out.size());
  std::ranges::transform(places_, out.begin(), [&](Place place) {
    if (!is_tied(place)) return 2.0 * place + 1 - size;
    return static_cast<double>(ties_[place - kTied].begin) + ties_[place - kTied].end - size;
  });
}

PairCounts count_concordance(const Ordering& x, const Ordering& y, const Context& context) {
  // A tie costs more on the side that gives the order.
  if (x.tied_values() > y.tied_values()) return count_concordance(y, x, context);
  const size_t size = x.places().size();
  Buffer<Place> scratch(context.budget(), 2 * size);
  const std::span<Place> arranged(scratch.data(), size);
  arrange_by_both(x, y, arranged.data(), scratch.data() + size, context);
  PairCounts counts{.tied_in_both = count_joint_ties(arranged.data(), x.ties())};
  if (!y.ties().empty()) {
    TieBreaker position(y.ties(), context);
    for_each_place(size, context, [&](size_t k) { arranged[k] = position(arranged[k]); });
  }
  counts.discordant =
      static_cast<std::int64_t>(count_inversions(arranged, scratch.data() + size, context));
  counts.tied_in_one =
      static_cast<std::int64_t>(x.tied_pairs() + y.tied_pairs()) - 2 * counts.tied_in_both;
  counts.concordant = static_cast<std::int64_t>(size * (size - 1) / 2) - counts.tied_in_both -
                      counts.discordant - counts.tied_in_one;
  return counts;
}

double kendall_tau(const Ordering& x, const Ordering& y, Tau variant, const Context& context) {
  if (x.is_constant() || y.is_constant()) return variant == Tau::a ? 0 : kNaN;
  const PairCounts counts = count_concordance(x, y, context);
  const auto balance = static_cast<double>(counts.concordant - counts.discordant);
  const size_t size = x.places().size();
  const std::uint64_t pairs = size * (size - 1) / 2;
  if (variant == Tau::a) return balance / real(pairs);
  if (variant == Tau::b)
    return balance / std::sqrt(real(pairs - x.tied_pairs()) * real(pairs - y.tied_pairs()));
  const size_t distinct = std::min(x.distinct(), y.distinct());
  return 2 * balance * real(distinct) / (real(size) * real(size) * real(distinct - 1));
}

}  // namespace similis
