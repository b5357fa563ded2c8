// Orthonormal columns that span what a measure keeps of a centred input. Canonical correlations are
// the same for any such columns, and these cost a fraction of the SVD.
#pragma once

#include "measures/alignment/subspace.hpp"

namespace similis {

struct Frame {
  CachedMatrixPtr columns;  ///< Q
  /// QᵀX of the scaled input's live columns; null after a reduction.
  std::shared_ptr<const Matrix> loadings;
  double norm;   ///< of what is kept, in the input's own units
  double error;  ///< the typical angle by which rounding has turned a column
};

/// Empty unless the input is tall and well conditioned, and any reduction falls between clearly
/// different singular values.
struct FindFrame {
  Truncation truncation;
  bool single;  ///< whether the precision of float32 is enough

  /// Whether an input of this shape may have one.
  [[nodiscard]] bool suits(const CachedMatrix& input, const Context& context) const;

  [[nodiscard]] std::optional<Frame> compute(const CachedMatrix& input,
                                             const Context& context) const;
  [[nodiscard]] static std::optional<Frame> reorder(
      const std::shared_ptr<const std::optional<Frame>>& original, const CachedMatrix& shuffled,
      const Context& context);
  bool operator==(const FindFrame&) const = default;
};

}  // namespace similis
