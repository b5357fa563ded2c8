// Sorting numbers through integer keys, which are exact within each run of equal ones.
#pragma once

#include <cstdint>
#include <span>

#include "support/context.hpp"

namespace similis {

/// A value's key is the whole part of (value − least) · scale.
struct SortKeys {
  double scale;  ///< 0 if all keys are 0
  double least;
  double greatest;
};

/// std::adjacent_find for a match that is rare.
template <class Iterator, class Match>
Iterator find_neighbours(Iterator begin, Iterator end, const Match& match) {
  for (; end - begin > 4; begin += 4) {
    if (match(begin[0], begin[1]) || match(begin[1], begin[2]) || match(begin[2], begin[3]) ||
        match(begin[3], begin[4]))
      break;
  }
  return std::adjacent_find(begin, end, match);
}

/// Fills `items` in ascending order of the values, of which there is at least one. An item holds a
/// value's key above its index, which takes the low `index_bits`. `spare` grows as needed.
SortKeys radix_sort(std::span<const double> values, unsigned index_bits, std::uint64_t* items,
                    Buffer<std::uint64_t>& spare, const Context& context);

}  // namespace similis
