// Arithmetic on sizes, and rectangles of a matrix.
#pragma once

#include <algorithm>
#include <cstddef>
#include <limits>

namespace similis {

using std::size_t;

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();
inline constexpr double kEpsilon = std::numeric_limits<double>::epsilon();
inline constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();

constexpr size_t divide_up(size_t count, size_t unit) { return (count + unit - 1) / unit; }
constexpr size_t round_up(size_t count, size_t unit) { return divide_up(count, unit) * unit; }
constexpr double real(size_t count) { return static_cast<double>(count); }

struct Range {
  size_t begin = 0;
  size_t size = 0;

  [[nodiscard]] size_t end() const { return begin + size; }
  [[nodiscard]] size_t pieces(size_t step) const { return divide_up(size, step); }
  /// Piece `index` of those that cut this range every `step`; the last may be short.
  [[nodiscard]] Range piece(size_t index, size_t step) const {
    return {begin + index * step, std::min(step, size - index * step)};
  }
  bool operator==(const Range&) const = default;
};

struct Block {
  Range rows;
  Range columns;
};

}  // namespace similis
