// Shuffles that are the same on every platform, which those of the standard library are not.
#pragma once

#include <bit>
#include <numeric>
#include <random>
#include <vector>

#include "support/sizes.hpp"

namespace similis {

/// 0 to count − 1, in the order that NumPy's RandomState.permutation gives.
inline std::vector<size_t> shuffled(size_t count, std::mt19937& engine) {
  std::vector<size_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  for (size_t i = count; i-- > 1;) {
    const size_t mask = std::bit_ceil(i + 1) - 1;
    size_t j = engine() & mask;
    while (j > i) j = engine() & mask;
    std::swap(order[i], order[j]);
  }
  return order;
}

}  // namespace similis
