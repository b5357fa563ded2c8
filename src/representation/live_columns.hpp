// An input without its dead units, and the Cholesky factor of its products. Where the rest is well
// conditioned, these stand in for its SVD at a third of the cost.
#pragma once

#include <optional>

#include "representation/scaled_reader.hpp"

namespace similis {

/// The columns of the scaled input that are not all 0.
Matrix read_live_columns(const CachedMatrix& input, Origin origin, const Context& context);

/// Squared singular values of the scaled input above this are far from what its SVD leaves out.
double surely_real_square(const CachedMatrix& input, Origin origin, const Context& context);

struct CholeskyFactor {
  /// Of a matrix whose entry (i, j) carries the rounding of a number as large as sizes[i] ·
  /// sizes[j]. Empty if it may have an eigenvalue below `floor`.
  static std::optional<CholeskyFactor> of(Matrix symmetric, std::span<const double> sizes,
                                          double floor);

  Matrix triangle;  ///< R, with RᵀR the matrix
  /// By how much a solution may magnify that rounding.
  double magnification;
};

/// The roots of the diagonal.
std::vector<double> lengths_from_gram(const Matrix& gram);

}  // namespace similis
