// Some inputs, and the pairs of them that are to be compared.
#pragma once

#include <vector>

#include "representation/cached_matrix.hpp"

namespace similis {

struct Pair {
  size_t x;
  size_t y;
};

struct Grid {
  std::vector<CachedMatrixPtr> inputs;
  std::vector<Pair> pairs;  ///< of positions in `inputs`

  /// These pairs, in this order, with only the inputs that they use.
  [[nodiscard]] Grid select(const std::vector<size_t>& chosen) const {
    Grid part;
    std::vector<size_t> positions(inputs.size(), inputs.size());
    const auto keep = [&](size_t input) {
      if (positions[input] == inputs.size()) {
        positions[input] = part.inputs.size();
        part.inputs.push_back(inputs[input]);
      }
      return positions[input];
    };
    for (const size_t pair : chosen)
      part.pairs.push_back({keep(pairs[pair].x), keep(pairs[pair].y)});
    return part;
  }
};

}  // namespace similis
