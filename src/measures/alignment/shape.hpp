// Whitening and the best rotation, which the shape metrics and their folds share.
#pragma once

#include <cmath>

#include "linalg/matrix.hpp"

namespace similis {

/// Turns each singular value σ into ασ + (1 − α)c.
struct Whitening {
  double alpha;
  bool by_covariance;

  /// (1 − α)c, for a matrix of this many rows.
  [[nodiscard]] double lift(size_t rows) const {
    return (1 - alpha) * (by_covariance ? std::sqrt(real(rows)) : 1);
  }

  struct Spectrum {
    std::vector<double> direction;  ///< of length 1
    double norm;                    ///< in the input's own units
  };
  /// For values that carry the factor `scale`.
  [[nodiscard]] Spectrum apply(std::span<const double> values, double scale, size_t rows) const;
};

/// LRᵀ for product = L diag(d) Rᵀ, without the d up to `floor`.
Matrix best_rotation(const Matrix& product, double floor, const Context& context);

}  // namespace similis
