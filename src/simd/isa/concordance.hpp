// Concordant less discordant pairs, by counting how many earlier positions lie below each new one.
#pragma once

#include "simd/isa/vector.hpp"

namespace similis::simd {
namespace {

using std::uint32_t;
using std::uint64_t;

/// A set of positions: a bit for each, under a 16-way tree in which every node holds the count of
/// the members in its earlier siblings. Adding a member is one vector addition for each level.
template <unsigned kLevels>
class PositionSet {
 public:
  PositionSet(size_t size, uint64_t* bits, uint32_t* counts) : bits_(bits) {
    __builtin_memset(bits, 0, (size / 64 + 1) * sizeof(uint64_t));
    for (unsigned level = 0; level < kLevels; ++level) {
      const size_t nodes = ((size >> shift(level)) / 16 + 1) * 16;
      __builtin_memset(counts, 0, nodes * sizeof(uint32_t));
      levels_[level] = counts;
      counts += nodes;
    }
  }

  [[nodiscard]] uint32_t below(uint32_t position) const {
    const uint64_t earlier = bits_[position / 64] & ((uint64_t{1} << (position % 64)) - 1);
    auto count = static_cast<uint32_t>(__builtin_popcountll(earlier));
#pragma GCC unroll 8
    for (unsigned level = 0; level < kLevels; ++level)
      count += levels_[level][position >> shift(level)];
    return count;
  }

  void add(uint32_t position) {
    bits_[position / 64] |= uint64_t{1} << (position % 64);
#pragma GCC unroll 8
    for (unsigned level = 0; level < kLevels; ++level) {
      const uint32_t node = position >> shift(level);
      uint32_t* siblings = levels_[level] + (node & ~15U);
      for (size_t lane = 0; lane < 16; lane += kLanes<float>) {
        Format<float>::Bits counts;
        Format<float>::Bits steps;
        __builtin_memcpy(&counts, siblings + lane, sizeof counts);
        __builtin_memcpy(&steps, &kLater.steps[node % 16][lane], sizeof steps);
        counts += steps;
        __builtin_memcpy(siblings + lane, &counts, sizeof counts);
      }
    }
  }

 private:
  static constexpr unsigned shift(unsigned level) { return 6 + 4 * level; }

  struct Steps {
    alignas(64) uint32_t steps[16][16];
  };
  static constexpr Steps kLater = [] {
    Steps table{};
    for (size_t node = 0; node < 16; ++node) {
      for (size_t later = node + 1; later < 16; ++later) table.steps[node][later] = 1;
    }
    return table;
  }();

  uint64_t* bits_;
  uint32_t* levels_[kLevels];
};

template <unsigned kLevels = 1>
std::int64_t concordance(const uint32_t* order, const uint32_t* positions, const TieGroup* groups,
                         size_t size, uint64_t* bits, uint32_t* counts) {
  if constexpr (kLevels < 7) {
    if (size >> (6 + 4 * kLevels) != 0)
      return concordance<kLevels + 1>(order, positions, groups, size, bits, counts);
  }
  PositionSet<kLevels> seen(size, bits, counts);
  const auto smaller_less_larger = [&](uint32_t position, size_t members) {
    const auto all = static_cast<std::int64_t>(members);
    if ((position & kTied) == 0) return 2 * std::int64_t{seen.below(position)} - all;
    const TieGroup group = groups[position & ~kTied];
    return std::int64_t{seen.below(group.begin)} + seen.below(group.end) - all;
  };
  std::int64_t total = 0;
  for (size_t i = 0; i < size;) {
    // The tree's chain of stores keeps the processor from looking this far ahead by itself.
    __builtin_prefetch(positions + (order[lesser(i + 24, size - 1)] & ~kTied));
    if ((order[i] & kTied) == 0) {
      const uint32_t position = positions[order[i]];
      total += smaller_less_larger(position, i++);
      seen.add(position & ~kTied);
      continue;
    }
    // Entries that tie in the order join only after all of them have been counted.
    size_t end = i;
    do {
      total += smaller_less_larger(positions[order[end] & ~kTied], i);
    } while ((order[end++] & kTied) != 0);
    for (; i < end; ++i) seen.add(positions[order[i] & ~kTied] & ~kTied);
  }
  return total;
}

}  // namespace
}  // namespace similis::simd
