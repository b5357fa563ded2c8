// ‖XᵀY‖_*, which is what the best rotation makes of the product of two inputs.
#pragma once

#include "measures/alignment/subspace.hpp"
#include "representation/precision.hpp"

namespace similis {

/// ‖XᵀY‖_* of the scaled inputs. Tall inputs need no factorisation of their own.
struct CrossNuclearNorm {
  Origin origin;
  bool single = false;

  /// Whether float32 is tried for a pair of such inputs.
  static bool tries_single(const CachedMatrix& input, const Context& context);

  /// In float32 if, as a share of ‖X‖‖Y‖, that is enough for a score of these sensitivities.
  static double of(const Cell& cell, Origin origin, unsigned sensitivities, const Context& context);

  [[nodiscard]] Rounded compute(const Cell& cell, const Context& context) const;
  bool operator==(const CrossNuclearNorm&) const = default;

  /// Fills the input's cache.
  void prepare(const CachedMatrix& input, const Context& context) const;
};

/// How far float32 may move the nuclear norm of `product`, which is XᵀY for inputs of this many
/// rows. `norms` is ‖X‖‖Y‖.
double single_error_of(const Matrix& product, double norms, size_t rows);

}  // namespace similis
