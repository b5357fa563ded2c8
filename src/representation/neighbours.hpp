// The rows that are nearest to each row of an input.
#pragma once

#include <cstdint>

#include "representation/nearness.hpp"

namespace similis {

struct Neighbours {
  Buffer<std::uint32_t> lists;
  size_t count;
  bool tied = false;  ///< whether the order of the rows has decided some list

  /// The first k of a row's list, nearest first.
  [[nodiscard]] std::span<const std::uint32_t> of(size_t row, size_t k) const {
    return {&lists[row * count], k};
  }
};

/// A row is never its own neighbour, and of equally near rows the lower index comes first. The
/// order is that of float64, whatever the input's type. A precomputed RDM is taken as it is.
struct FindNeighbours {
  Nearness nearness;
  size_t count;  ///< less than the number of rows

  /// Throws Undefined.
  [[nodiscard]] Neighbours compute(const CachedMatrix& input, const Context& context) const;
  [[nodiscard]] Neighbours reorder(const std::shared_ptr<const Neighbours>& original,
                                   const CachedMatrix& shuffled, const Context& context) const;
  bool operator==(const FindNeighbours&) const = default;
};

}  // namespace similis
