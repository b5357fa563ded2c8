// Choosing the table of hot loops for this processor.
#pragma once

#include <type_traits>
#include <vector>

#include "simd/loops.hpp"

namespace similis::simd {

/// The tables that this processor can run, slowest first.
std::vector<const Loops*> supported_loops();

/// The fastest table, or the one that SIMILIS_SIMD names.
const Loops& loops();

template <class T>
const TypedLoops<T>& typed(const Loops& table = loops()) {
  if constexpr (std::is_same_v<T, float>) {
    return table.float32;
  } else {
    return table.float64;
  }
}

}  // namespace similis::simd
