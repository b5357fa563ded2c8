#include "algorithms/ranking.hpp"

#include <cmath>
#include <numeric>

#include "simd/dispatch.hpp"
#include "support/text.hpp"

namespace similis {
namespace {

constexpr unsigned kDigitBits = 11;
constexpr size_t kDigits = size_t{1} << kDigitBits;
constexpr size_t kFewItems = 128;
// Outliers can crowd the other values into one key. Those are quantised again, but only so often.
constexpr unsigned kMostRounds = 4;

// Beyond this, a first digit splits the items into parts that fit the cache.
constexpr size_t kMostItemsAtOnce = 40'000;
constexpr unsigned kTopBits = 8;
constexpr unsigned kLowBits = 2 * kDigitBits;

using Items = std::span<std::uint64_t>;

template <size_t kCount>
void counts_to_starts(std::array<std::uint32_t, kCount>& counts) {
  std::exclusive_scan(counts.begin(), counts.end(), counts.begin(), std::uint32_t{0});
}

/// Sorts `from` into `to`, which may be the same place, by the low kLowBits of the keys.
void sort_by_low_digits(Items from, std::uint64_t* spare, std::uint64_t* to) {
  const auto low = [](std::uint64_t item) { return (item >> 32U) % kDigits; };
  const auto high = [](std::uint64_t item) { return (item >> (32 + kDigitBits)) % kDigits; };
  std::array<std::uint32_t, kDigits> low_starts{};
  std::array<std::uint32_t, kDigits> high_starts{};
  for (const std::uint64_t item : from) {
    ++low_starts[low(item)];
    ++high_starts[high(item)];
  }
  counts_to_starts(low_starts);
  counts_to_starts(high_starts);
  for (const std::uint64_t item : from) spare[low_starts[low(item)]++] = item;
  for (const std::uint64_t item : Items(spare, from.size())) to[high_starts[high(item)]++] = item;
}

void sort_by_all_digits(Items items, std::uint64_t* spare, const Context& context) {
  const auto top = [](std::uint64_t item) { return item >> (32 + kLowBits); };
  std::array<std::uint32_t, size_t{1} << kTopBits> ends{};
  for (const std::uint64_t item : items) ++ends[top(item)];
  Buffer<std::uint64_t> between(context.budget(), std::ranges::max(ends));
  counts_to_starts(ends);
  for (const std::uint64_t item : items) spare[ends[top(item)]++] = item;
  size_t begin = 0;
  for (const size_t end : ends) {
    context.checkpoint();
    if (end > begin)
      sort_by_low_digits({spare + begin, end - begin}, between.data(), &items[begin]);
    begin = end;
  }
}

/// Joins the ties among the values that are not NaN, and returns whether there are any.
bool join_finite(std::span<double> values, Rounding rounding, const Context& context) {
  const auto is_finite = [](double value) { return std::isfinite(value); };
  Buffer<double> copy(context.budget(), values.size());
  const std::span finite(copy.begin(), std::ranges::copy_if(values, copy.begin(), is_finite).out);
  bool has_tie = false;
  double first = 0;
  Sorter(finite.size(), context, rounding)
      .rank(finite, [&](size_t index, size_t position, Range group) {
        if (group.size == 1) return;
        has_tie = true;
        if (position == group.begin) first = finite[index];
        finite[index] = first;
      });
  size_t next = 0;
  for (size_t i = 0; i < values.size() && has_tie; ++i) {
    if (is_finite(values[i])) values[i] = finite[next++];
  }
  return has_tie;
}

}  // namespace

Sorter::Sorter(size_t size, const Context& context, Rounding rounding)
    : context_(context), rounding_(rounding) {
  if (size > INT32_MAX)
    refuse("at most ", INT32_MAX, " values can be ranked, but there are ", size);
  items_ = {context.budget(), size};
  spare_ = {context.budget(), size};
}

const Sorter::Item* Sorter::sort(std::span<const double> values) {
  for (size_t i = 0; i < values.size(); ++i) items_[i] = i;
  key_reach_ = 0;
  sort_items(values.data(), {0, values.size()}, 0);
  return items_.data();
}

void Sorter::sort_items(const double* values, Range range, unsigned depth) {
  Item* items = items_.data() + range.begin;
  const auto value = [values](Item item) { return values[index(item)]; };
  if (range.size <= kFewItems || depth == kMostRounds) {
    std::ranges::sort(items, items + range.size, {}, value);
    return;
  }
  simd::Bounds bounds{value(items[0]), value(items[0])};
  if (depth == 0) {
    bounds = simd::loops().bounds(values, range.size);
  } else {
    for (size_t i = 0; i < range.size; ++i) {
      bounds = {std::min(bounds.least, value(items[i])),
                std::max(bounds.greatest, value(items[i]))};
    }
  }
  if (bounds.least == bounds.greatest) return;

  const bool long_keys = range.size > kMostItemsAtOnce;
  const size_t keys = size_t{1} << (kLowBits + (long_keys ? kTopBits : 0));
  const double scale = real(keys - 2) / (bounds.greatest - bounds.least);
  if (!std::isnormal(scale)) return sort_items(values, range, kMostRounds);
  // Unequal values that tie are found by their first keys, so those must outlast further rounds.
  const bool keeps_keys = depth == 0 && !rounding_.is_exact();
  if (keeps_keys) {
    const double widest = rounding_.at(std::max(-bounds.least, bounds.greatest));
    key_reach_ = 1 + static_cast<std::uint32_t>(std::min(widest * scale, real(keys)));
  }
  const auto key_of = [&](double x) {
    return static_cast<Item>(static_cast<std::int32_t>((x - bounds.least) * scale)) << 32U;
  };
  if (depth == 0) {  // the items are still in order, so this needs no gather
    for (size_t i = 0; i < range.size; ++i) items[i] = key_of(values[i]) | i;
  } else {
    for (size_t i = 0; i < range.size; ++i) items[i] = key_of(value(items[i])) | index(items[i]);
  }
  if (long_keys) {
    sort_by_all_digits({items, range.size}, spare_.data(), context_);
  } else {
    sort_by_low_digits({items, range.size}, spare_.data(), items);
  }
  for (size_t i = 1; i < range.size; ++i) {
    if (key(items[i]) != key(items[i - 1])) continue;
    const size_t begin = i - 1;
    while (i < range.size && key(items[i]) == key(items[begin])) ++i;
    const Item shared_key = Item{key(items[begin])} << 32U;
    sort_items(values, {range.begin + begin, i - begin}, depth + 1);
    for (size_t k = begin; k < i && keeps_keys; ++k) items[k] = shared_key | index(items[k]);
  }
}

void Sorter::centred_ranks(std::span<const double> values, std::int32_t* out) {
  rank(values, [out, size = std::ssize(values)](size_t index, size_t, Range group) {
    out[index] =
        static_cast<std::int32_t>(static_cast<std::ptrdiff_t>(group.begin + group.end()) - size);
  });
}

void join_ties(std::span<double> values, Rounding rounding, const Context& context) {
  // Continuous data have no ties, and sorting would double their cost. Where the first few rows of
  // an RDM show none, the whole has too few to move a rank correlation.
  constexpr size_t kLeastSample = 1024;
  const size_t sample = std::max(kLeastSample, values.size() / 16);
  if (sample < values.size()) {
    Buffer<double> head(context.budget(), sample);
    std::ranges::copy(values.first(sample), head.begin());
    if (!join_finite(head, rounding, context)) return;
  }
  join_finite(values, rounding, context);
}

}  // namespace similis
