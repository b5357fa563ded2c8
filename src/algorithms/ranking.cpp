#include "algorithms/ranking.hpp"

#include <cmath>
#include <utility>

#include "simd/dispatch.hpp"
#include "support/text.hpp"

namespace similis {
namespace {

constexpr unsigned kDigitBits = 11;
constexpr size_t kDigits = size_t{1} << kDigitBits;
constexpr size_t kFewItems = 128;
// Outliers can crowd the other values into one key. Those are quantised again, but only so often.
constexpr unsigned kMostRounds = 4;

/// Radix sort of items by a key of kPasses digits, which key_of(item) supplies.
template <unsigned kPasses, class KeyOf>
void radix_sort(std::uint64_t* items, std::uint64_t* spare, size_t size, const Context& context,
                const KeyOf& key_of) {
  std::array<std::array<std::uint32_t, kDigits>, kPasses> starts{};
  // Start where the last pass will end in `items`.
  std::uint64_t* from = kPasses % 2 == 0 ? items : spare;
  std::uint64_t* to = kPasses % 2 == 0 ? spare : items;
  for (size_t i = 0; i < size; ++i) {
    const std::uint64_t key = key_of(items[i]);
    from[i] = key << 32U | static_cast<std::uint32_t>(items[i]);
    for (unsigned pass = 0; pass < kPasses; ++pass)
      ++starts[pass][(key >> (pass * kDigitBits)) % kDigits];
  }
  std::array<std::uint32_t, kPasses> totals{};
  for (size_t digit = 0; digit < kDigits; ++digit) {
    for (unsigned pass = 0; pass < kPasses; ++pass)
      totals[pass] += std::exchange(starts[pass][digit], totals[pass]);
  }
  constexpr size_t kItemsBetweenChecks = size_t{1} << 22U;
  for (unsigned pass = 0; pass < kPasses; ++pass, std::swap(from, to)) {
    for (size_t begin = 0; begin < size; begin += kItemsBetweenChecks) {
      if (begin > 0) context.checkpoint();
      for (size_t i = begin; i < std::min(size, begin + kItemsBetweenChecks); ++i) {
        to[starts[pass][(from[i] >> (32 + pass * kDigitBits)) % kDigits]++] = from[i];
      }
    }
  }
}

}  // namespace

Sorter::Sorter(size_t size, const Context& context) : context_(context) {
  if (size > INT32_MAX)
    refuse("at most ", INT32_MAX, " values can be ranked, but there are ", size);
  items_ = {context.budget(), size};
  spare_ = {context.budget(), size};
}

const Sorter::Item* Sorter::sort(std::span<const double> values) {
  for (size_t i = 0; i < values.size(); ++i) items_[i] = i;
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

  // A third digit pays once 22 bits would leave many values with equal keys.
  const bool long_keys = range.size > 40'000;
  const double scale = (long_keys ? 0x1p32 - 2 : 0x1p22 - 2) / (bounds.greatest - bounds.least);
  if (!std::isnormal(scale)) return sort_items(values, range, kMostRounds);
  const auto key_of = [&](Item item) {
    return static_cast<std::uint64_t>(
        static_cast<std::int64_t>((value(item) - bounds.least) * scale));
  };
  if (long_keys) {
    radix_sort<3>(items, spare_.data(), range.size, context_, key_of);
  } else {
    radix_sort<2>(items, spare_.data(), range.size, context_, key_of);
  }
  for (size_t i = 1; i < range.size; ++i) {
    if (key(items[i]) != key(items[i - 1])) continue;
    const size_t begin = i - 1;
    while (i < range.size && key(items[i]) == key(items[begin])) ++i;
    sort_items(values, {range.begin + begin, i - begin}, depth + 1);
  }
}

void Sorter::centred_ranks(std::span<const double> values, std::int32_t* out) {
  rank(values, [out, size = std::ssize(values)](size_t index, size_t, Range group) {
    out[index] =
        static_cast<std::int32_t>(static_cast<std::ptrdiff_t>(group.begin + group.end()) - size);
  });
}

}  // namespace similis
