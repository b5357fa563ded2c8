// The polar factor LRᵀ of a matrix L diag(d) Rᵀ: the nearest matrix whose singular values are
// all 1.
#pragma once

#include "linalg/lapack.hpp"

namespace similis {

/// By the SVD, so that any rank will do.
Matrix polar_factor(const Matrix& matrix, const Context& context);

/// Polar factors by the Newton–Schulz iteration, scaled at each step to the range of the singular
/// values. It takes only products, and on small matrices a fraction of the SVD's time. One thread
/// may use it for many matrices.
class PolarIteration {
 public:
  /// For matrices of up to this many entries.
  PolarIteration(size_t entries, const Context& context);

  /// Replaces a densely stored matrix by its polar factor. `least` is a guess at its least singular
  /// value, which bears only on the time.
  void apply(double* matrix, size_t rows, size_t columns, double least);

 private:
  const Context& context_;
  Buffer<double> excess_;  ///< the smaller Gram matrix, less the identity
  Buffer<double> spare_;
};

}  // namespace similis
