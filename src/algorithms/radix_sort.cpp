// A first digit splits a long vector into buckets that fit the cache. Two more digits all but sort
// a bucket, and the few runs of items that share them are sorted in the same way.
#include "algorithms/radix_sort.hpp"

#include <bit>
#include <cmath>
#include <numeric>
#include <utility>

#include "simd/dispatch.hpp"

namespace similis {
namespace {

using SortItem = std::uint64_t;
using SortItems = std::span<SortItem>;

constexpr unsigned kMostDigitBits = 11;
constexpr unsigned kMostKeyBits = 44;  // far fewer than a double has, so that keys are faithful
constexpr size_t kFewItems = 12;
constexpr size_t kMostItemsAtOnce = 20'000;

unsigned bits_of(std::uint64_t value) { return static_cast<unsigned>(std::bit_width(value)); }

/// An integer that sorts as the number does.
std::uint64_t ordered_bits(double value) {
  const auto bits = std::bit_cast<std::uint64_t>(value + 0.0);  // −0 becomes +0
  return bits >> 63U != 0 ? ~bits : bits | std::uint64_t{1} << 63U;
}

/// Sorts by the two digits of `bits` bits from `shift` up.
void sort_by_two_digits(SortItems items, SortItem* spare, unsigned shift, unsigned bits) {
  const size_t digits = size_t{1} << bits;
  std::array<std::uint32_t, size_t{1} << kMostDigitBits> low;
  std::array<std::uint32_t, size_t{1} << kMostDigitBits> high;
  std::fill_n(low.begin(), digits, 0);
  std::fill_n(high.begin(), digits, 0);
  for (const SortItem item : items) {
    ++low[(item >> shift) & (digits - 1)];
    ++high[(item >> (shift + bits)) & (digits - 1)];
  }
  std::uint32_t low_total = 0;
  std::uint32_t high_total = 0;
  for (size_t digit = 0; digit < digits; ++digit) {
    low_total += std::exchange(low[digit], low_total);
    high_total += std::exchange(high[digit], high_total);
  }
  for (const SortItem item : items) spare[low[(item >> shift) & (digits - 1)]++] = item;
  for (const SortItem item : SortItems(spare, items.size()))
    items[high[(item >> (shift + bits)) & (digits - 1)]++] = item;
}

/// Sorts items by key, and those of one key by value.
struct RunSorter {
  void sort(SortItems items) const {
    if (items.size() <= kFewItems) return insert_each(items);
    if (items.size() > kMostItemsAtOnce) context.checkpoint();
    SortItem differing = 0;
    for (const SortItem item : items) differing |= item ^ items[0];
    const unsigned width = bits_of(differing >> index_bits);
    if (width == 0) return sort_equal_keys(items);
    const unsigned bits = std::min({bits_of(items.size()), kMostDigitBits, (width + 1) / 2});
    const unsigned shift = index_bits + width - std::min(width, 2 * bits);
    if (spare.size() < items.size()) {
      spare = {};
      spare = {context.budget(), items.size() + std::min(items.size(), kMostItemsAtOnce)};
    }
    sort_by_two_digits(items, spare.data(), shift, bits);
    const SortItem unit = SortItem{1} << shift;
    const auto agree = [unit](SortItem a, SortItem b) { return (a ^ b) < unit; };
    for (auto end = items.begin(); end != items.end();) {
      const auto begin = find_neighbours(end, items.end(), agree);
      end =
          std::find_if_not(begin, items.end(), [&](SortItem item) { return agree(*begin, item); });
      sort({begin, end});
    }
  }

  [[nodiscard]] SortItem index(SortItem item) const {
    return item & ((SortItem{1} << index_bits) - 1);
  }

  void insert_each(SortItems items) const {
    const auto precedes = [this](SortItem a, SortItem b) {
      return (a ^ b) >> index_bits != 0 ? a < b : values[index(a)] < values[index(b)];
    };
    for (size_t i = 1; i < items.size(); ++i) {
      const SortItem item = items[i];
      size_t place = i;
      for (; place > 0 && precedes(item, items[place - 1]); --place)
        items[place] = items[place - 1];
      items[place] = item;
    }
  }

  /// Outliers can crowd many values into one key. For a while, their own bits serve as keys.
  void sort_equal_keys(SortItems items) const {
    std::uint64_t least = UINT64_MAX;
    std::uint64_t greatest = 0;
    for (const SortItem item : items) {
      least = std::min(least, ordered_bits(values[index(item)]));
      greatest = std::max(greatest, ordered_bits(values[index(item)]));
    }
    if (least == greatest) return;
    const unsigned dropped = std::max(bits_of(greatest - least) + index_bits, 64U) - 64;
    const SortItem shared_key = items[0] - index(items[0]);
    for (SortItem& item : items)
      item = (ordered_bits(values[index(item)]) - least) >> dropped << index_bits | index(item);
    sort(items);
    for (SortItem& item : items) item = shared_key | index(item);
  }

  const double* values;
  unsigned index_bits;
  Buffer<SortItem>& spare;
  const Context& context;
};

/// Makes the item of each index.
struct ItemMaker {
  [[nodiscard]] SortItem operator()(size_t index) const {
    const auto key = static_cast<std::int64_t>((values[index] - keys.least) * keys.scale);
    return static_cast<SortItem>(key) << index_bits | index;
  }

  const double* values;
  SortKeys keys;
  unsigned index_bits;
};

/// `item_bits` is the width of a whole item.
void sort_by_buckets(SortItems items, const ItemMaker maker, unsigned item_bits,
                     const Context& context) {
  const Range all{0, items.size()};
  const unsigned bits = std::min(bits_of(all.size) - 11, kMostDigitBits);
  const unsigned shift = item_bits - bits;
  const size_t buckets = size_t{1} << bits;
  const size_t step = std::max(size_t{1} << 17U, all.size / 64);
  const size_t tasks = all.pieces(step);
  Buffer<std::uint32_t> cursors(context.budget(), tasks * buckets, 0);
  const auto deal = [&](const auto& take) {
    context.for_each(tasks, [&](size_t task, size_t) {
      // Copies, since a store through a pointer could have changed the originals.
      [make = maker, own = &cursors[task * buckets], shift, buckets, take](Range piece) {
        for (size_t i = piece.begin; i < piece.end(); ++i) {
          const SortItem item = make(i);
          take(own[(item >> shift) & (buckets - 1)]++, item);
        }
      }(all.piece(task, step));
    });
  };
  deal([](size_t, SortItem) {});
  std::vector<std::uint32_t> starts(buckets + 1);
  for (size_t bucket = 0; bucket < buckets; ++bucket) {
    std::uint32_t& total = starts[bucket + 1] = starts[bucket];
    for (size_t task = 0; task < tasks; ++task)
      total += std::exchange(cursors[task * buckets + bucket], total);
  }
  deal([out = items.data(), last = all.size - 1](size_t place, SortItem item) {
    // The processor cannot follow so many streams by itself.
    __builtin_prefetch(out + std::min(place + 12, last), 1);
    out[place] = item;
  });
  context.for_each(tasks, [&](size_t task, size_t) {
    Buffer<SortItem> spare;
    const RunSorter sorter{maker.values, maker.index_bits, spare, context};
    for (size_t bucket = 0; bucket < buckets; ++bucket) {
      if (starts[bucket] / step == task)
        sorter.sort(items.subspan(starts[bucket], starts[bucket + 1] - starts[bucket]));
    }
  });
}

}  // namespace

SortKeys radix_sort(std::span<const double> values, unsigned index_bits, std::uint64_t* items,
                    Buffer<std::uint64_t>& spare, const Context& context) {
  const auto [least, greatest] = simd::loops().bounds(values.data(), values.size());
  const unsigned key_bits = std::min(kMostKeyBits, 64 - index_bits);
  const auto last_key = static_cast<double>((SortItem{1} << key_bits) - 2);
  SortKeys keys{last_key / (greatest - least), least, greatest};
  const SortItems all(items, values.size());
  const ItemMaker maker{values.data(), keys, index_bits};
  if (!std::isnormal(keys.scale)) {
    keys.scale = 0;
    std::iota(all.begin(), all.end(), SortItem{0});
  } else if (all.size() <= kMostItemsAtOnce) {
    for (size_t i = 0; i < all.size(); ++i) all[i] = maker(i);
  } else {
    sort_by_buckets(all, maker, key_bits + index_bits, context);
    return keys;
  }
  RunSorter{values.data(), index_bits, spare, context}.sort(all);
  return keys;
}

}  // namespace similis
