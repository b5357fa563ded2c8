// The sum of a matrix's singular values, in float32 and without finding any of them.
#pragma once

#include "linalg/matrix.hpp"

namespace similis {

/// That of a matrix within a few roundings to float32 of this one: nothing is squared on the way.
double nuclear_norm_in_single(const Matrix& matrix, const Context& context);

}  // namespace similis
