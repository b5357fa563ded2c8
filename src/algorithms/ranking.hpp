// Sorting and ranking numbers in nearly linear time, with exact ties.
#pragma once

#include <cstdint>
#include <span>

#include "algorithms/rounding.hpp"
#include "support/context.hpp"

namespace similis {

/// Sorts finite numbers. It keeps its buffers, for one thread to sort many vectors of one size.
class Sorter {
 public:
  Sorter(size_t size, const Context& context, Rounding rounding = {});

  static double bytes(size_t size) { return real(2 * size * sizeof(Item)); }

  /// Calls visit(index, position, group) for each value in ascending order, where `group` is the
  /// positions of the values that tie with it.
  template <class Visit>
  void rank(std::span<const double> values, const Visit& visit) {
    const Item* items = sort(values);
    for (size_t begin = 0; begin < values.size();) {
      size_t end = begin + 1;
      while (end < values.size() && key(items[end]) - key(items[begin]) <= key_reach_ &&
             rounding_.ties(values[index(items[begin])], values[index(items[end])])) {
        ++end;
      }
      for (size_t i = begin; i < end; ++i) visit(index(items[i]), i, Range{begin, end - begin});
      begin = end;
    }
  }

  /// Writes each value's rank, doubled and centred: integers that sum to 0, even with ties.
  void centred_ranks(std::span<const double> values, std::int32_t* out);

 private:
  /// A quantised value in the high bits, and an index in the low ones. Only items whose keys are
  /// within `key_reach_` can tie.
  using Item = std::uint64_t;
  static std::uint32_t key(Item item) { return static_cast<std::uint32_t>(item >> 32U); }
  static std::uint32_t index(Item item) { return static_cast<std::uint32_t>(item); }

  const Item* sort(std::span<const double> values);
  void sort_items(const double* values, Range range, unsigned depth);

  const Context& context_;
  Rounding rounding_;
  std::uint32_t key_reach_ = 0;
  Buffer<Item> items_;
  Buffer<Item> spare_;
};

/// Makes the values that tie equal, for numbers that leave us before they are ranked. NaN stays.
void join_ties(std::span<double> values, Rounding rounding, const Context& context);

}  // namespace similis
