// ‖XᵀY‖_*, which is what the best rotation makes of the product of two inputs.
#pragma once

#include "measures/alignment/subspace.hpp"

namespace similis {

/// ‖XᵀY‖_* of the scaled inputs. Tall inputs need no factorisation of their own.
struct CrossNuclearNorm {
  Origin origin;

  [[nodiscard]] double compute(const Cell& cell, const Context& context) const;
  bool operator==(const CrossNuclearNorm&) const = default;

  /// Fills the input's cache.
  void prepare(const CachedMatrix& input, const Context& context) const;
};

}  // namespace similis
