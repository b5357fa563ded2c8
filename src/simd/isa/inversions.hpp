// Counting inversions. Updates of memory are what takes the time, so the highest digits are
// compared all with all, as bytes in registers, and only the lower ones go into a set.
#pragma once

#include "simd/isa/vector.hpp"

namespace similis::simd {
namespace {

using Bytes [[gnu::vector_size(kVectorBytes)]] = std::int8_t;
using ByteCounts [[gnu::vector_size(kVectorBytes)]] = std::uint8_t;

inline constexpr size_t kDigitBlock = size_t{1} << kInversionBits;

template <class T>
T read_as(const void* source) {
  T value;
  __builtin_memcpy(&value, source, sizeof value);
  return value;
}

/// One digit of each of at most kDigitBlock values.
class DigitBlock {
 public:
  DigitBlock(const std::uint32_t* __restrict values, size_t size, unsigned shift) : size_(size) {
    // Nothing is greater than the padding, so it ends no inversion.
    __builtin_memset(digits_, kDigitBlock - 1, sizeof digits_);
    for (size_t i = 0; i < size; ++i)
      digits_[i] = static_cast<std::int8_t>((values[i] >> shift) % kDigitBlock);
  }

  [[nodiscard]] size_t operator[](size_t i) const { return static_cast<std::uint8_t>(digits_[i]); }

  [[nodiscard]] size_t inversions() const {
    constexpr size_t kVectors = kDigitBlock / kVectorBytes;
    // Each vector meets every later one, aligned or not, so each lane meets every later digit.
    Bytes earlier[kVectors];
    ByteCounts counts[kVectors] = {};
#pragma GCC unroll 8
    for (size_t last = 0; last < kVectors; ++last) {
      earlier[last] = read_as<Bytes>(digits_ + last * kVectorBytes);
      const size_t end = lesser(size_, (last + 1) * kVectorBytes + 1);
#pragma GCC unroll 2
      for (size_t start = last * kVectorBytes + 1; start < end; ++start) {
        const Bytes later = read_as<Bytes>(digits_ + start);
#pragma GCC unroll 8
        for (size_t v = 0; v <= last; ++v)
          counts[v] -= __builtin_bit_cast(ByteCounts, earlier[v] > later);
      }
    }
    // The total fits 16 bits, so the quarters of a word can hold partial sums.
    constexpr std::uint64_t kEvenBytes = 0x00FF00FF00FF00FF;
    Format<double>::Bits quarters{};
#pragma GCC unroll 8
    for (const ByteCounts& count : counts) {
      const auto words = __builtin_bit_cast(Format<double>::Bits, count);
      quarters += (words & kEvenBytes) + ((words >> 8U) & kEvenBytes);
    }
    std::uint64_t word = 0;
    for (size_t lane = 0; lane < kLanes<double>; ++lane) word += quarters[lane];
    return static_cast<size_t>((word * 0x0001000100010001) >> 48U);
  }

  /// Adds to greater[d] how many of a whole block's digits exceed d, for d in [first, first +
  /// count).
  void add_greater(size_t first, size_t count, std::uint32_t* greater) const {
    Bytes lanes{};
    for (size_t lane = 0; lane < kVectorBytes; ++lane) lanes[lane] = static_cast<std::int8_t>(lane);
    for (size_t from = first / kVectorBytes * kVectorBytes; from < first + count;
         from += kVectorBytes) {
      const Bytes own = lanes + static_cast<std::int8_t>(from);
      ByteCounts counts{};
#pragma GCC unroll 8
      for (size_t i = 0; i < kDigitBlock; ++i)
        counts -= __builtin_bit_cast(ByteCounts, own < digits_[i]);
      std::uint8_t each[kVectorBytes];
      __builtin_memcpy(each, &counts, sizeof each);
      for (size_t lane = 0; lane < kVectorBytes; ++lane) greater[from + lane] += each[lane];
    }
  }

 private:
  alignas(64) std::int8_t digits_[kDigitBlock + kVectorBytes];
  size_t size_;
};

inline size_t count_digit_inversions(const std::uint32_t* values, size_t size, unsigned shift) {
  return DigitBlock(values, size, shift).inversions();
}

/// A set of numbers: a bit for each, under levels of a 16-way tree in which every node holds the
/// count of the members in its later siblings.
template <unsigned kLevels>
class NumberSet {
 public:
  /// Numbers that differ from this bit up have no tree in common.
  static constexpr unsigned kBits = 6 + 4 * kLevels;

  NumberSet(size_t size, void* scratch) {
    auto* next = static_cast<char*>(scratch);
    next += -reinterpret_cast<std::uintptr_t>(next) % 64;
    const auto take = [&next](size_t bytes) {
      const size_t whole_lines = (bytes + 63) / 64 * 64;
      next += whole_lines;
      return static_cast<char*>(__builtin_memset(next - whole_lines, 0, whole_lines));
    };
    words_ = take((size / 64 + 1) * sizeof(std::uint64_t));
    for (unsigned level = 0; level < kLevels; ++level)
      levels_[level] = take(((size >> (6 + 4 * level)) + 1) * sizeof(Count));
  }

  /// Returns how many members of its tree are greater.
  std::uint64_t add(size_t number) {
    char* place = words_ + number / 64 * sizeof(std::uint64_t);
    auto word = read_as<std::uint64_t>(place);
    auto greater = static_cast<std::uint64_t>(__builtin_popcountll(word >> (number % 64)));
    word |= std::uint64_t{1} << (number % 64);
    __builtin_memcpy(place, &word, sizeof word);
#pragma GCC unroll 2
    for (unsigned level = 0; level < kLevels; ++level) {
      const size_t node = number >> (6 + 4 * level);
      greater += read_as<Count>(levels_[level] + node * sizeof(Count));
      char* siblings = levels_[level] + node / 16 * 16 * sizeof(Count);
      for (size_t k = 0; k < 16 * sizeof(Count); k += sizeof(Counts)) {
        const Counts counts = read_as<Counts>(siblings + k) +
                              read_as<Counts>(&kEarlier.steps[node % 16][k / sizeof(Count)]);
        __builtin_memcpy(siblings + k, &counts, sizeof counts);
      }
    }
    return greater;
  }

 private:
  using Count = std::uint16_t;
  using Counts [[gnu::vector_size(lesser(kVectorBytes, 16 * sizeof(Count)))]] = Count;
  static_assert(kBits <= 16);

  struct Steps {
    alignas(64) Count steps[16][16];
  };
  static constexpr Steps kEarlier = [] {
    Steps table{};
    for (size_t node = 0; node < 16; ++node) {
      for (size_t earlier = 0; earlier < node; ++earlier) table.steps[node][earlier] = 1;
    }
    return table;
  }();

  char* words_;
  char* levels_[kLevels + 1];
};

template <unsigned kLevels>
std::uint64_t count_with_set(const std::uint32_t* values, size_t size, std::uint32_t* scratch) {
  constexpr unsigned kShift = NumberSet<kLevels>::kBits;
  NumberSet<kLevels> seen(size, scratch);
  const std::uint32_t mask = ~std::uint32_t{0} >> __builtin_clz(static_cast<unsigned>(size - 1));
  const size_t first_digit = ((values[0] & ~mask) >> kShift) % kDigitBlock;
  alignas(64) std::uint32_t greater[kDigitBlock] = {};  // in the blocks before this one
  std::uint64_t total = 0;
  for (size_t begin = 0; begin < size; begin += kDigitBlock, values += kDigitBlock) {
    const size_t count = lesser(kDigitBlock, size - begin);
    const DigitBlock block(values, count, kShift);
    total += block.inversions();
    for (size_t i = 0; i < count; ++i) total += greater[block[i]] + seen.add(values[i] & mask);
    if (begin + count < size) block.add_greater(first_digit, ((size - 1) >> kShift) + 1, greater);
  }
  return total;
}

inline std::uint64_t count_inversions(const std::uint32_t* values, size_t size,
                                      std::uint32_t* scratch) {
  if (size <= kDigitBlock) return count_digit_inversions(values, size, 0);
  if (size <= kDigitBlock << NumberSet<0>::kBits) return count_with_set<0>(values, size, scratch);
  if (size <= kDigitBlock << NumberSet<1>::kBits) return count_with_set<1>(values, size, scratch);
  static_assert(kLongestPermutation <= kDigitBlock << NumberSet<2>::kBits);
  return count_with_set<2>(values, size, scratch);
}

}  // namespace
}  // namespace similis::simd
