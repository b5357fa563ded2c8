// Products for inner loops, whose matrices are often too small for BLAS to pay.
#pragma once

#include "linalg/lapack.hpp"

namespace similis {

/// weight · ab + kept · base
struct Blend {
  double weight = 1;
  const double* base = nullptr;  ///< densely stored, and apart from the result
  double kept = 1;
};

/// Writes the blended product densely to `out`, and returns a view of it. Any sizes will do.
Dense<const double> write_product(Factor a, Factor b, double* out, const Context& context,
                                  Blend blend = {});

}  // namespace similis
