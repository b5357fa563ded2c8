// Typed calls into the BLAS table, for matrices stored row after row.
#pragma once

#include "support/sizes.hpp"

namespace similis {

template <class T>
struct Dense {
  T* data;
  size_t rows;
  size_t columns;
  size_t stride;
};

/// out = aᵀb, densely stored.
void transpose_times(Dense<const double> a, Dense<const double> b, double* out);

/// Takes further rows into the triangle R of a QR decomposition, and destroys them. Both are given
/// transposed: `triangle` is Rᵀ, and `rows` has a column for each new row.
void extend_qr(double* triangle, Dense<double> rows);

}  // namespace similis
