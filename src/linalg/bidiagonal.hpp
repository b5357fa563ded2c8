// The sum of a matrix's singular values, without finding any of them.
#pragma once

#include <vector>

#include "linalg/matrix.hpp"

namespace similis {

/// Of a bidiagonal matrix, given as the squares of its two diagonals' entries, alternately.
double bidiagonal_nuclear_norm(std::vector<double> squares);

/// That of a matrix within a few roundings to float32 of this one: nothing is squared on the way.
double nuclear_norm_in_single(const Matrix& matrix, const Context& context);

}  // namespace similis
