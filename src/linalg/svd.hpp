// Singular values by the cheapest route that is accurate for the matrix at hand.
//
// The eigenvalues of the smaller Gram matrix cost half as much or less, but square the condition
// number. Each function tries them, checks the error, and otherwise takes the SVD itself.
#pragma once

#include "linalg/lapack.hpp"

namespace similis {

/// The sum of the singular values, to 11 digits.
double nuclear_norm(const Matrix& matrix, const Context& context);

/// The same for a product in float32, whose digits beyond that precision need not be kept.
double rough_nuclear_norm(const Matrix& matrix, const Context& context);

/// From AAᵀ, the values and left vectors of A, less `known_zeros` of them. Empty unless all the
/// others are within a factor of 1000.
std::optional<Svd> svd_from_gram(Matrix gram, size_t known_zeros, const Context& context);

/// How many of the values of a rows × columns matrix are more than rounding.
size_t rank_of(std::span<const double> values, size_t rows, size_t columns);

/// Keeps the first `rank` values and their vectors.
void truncate(Svd& svd, size_t rank, const Context& context);

/// The SVD with only the values that are more than rounding. `centred` says that each column sums
/// to 0.
Svd thin_svd(const Matrix& matrix, bool centred, const Context& context);

/// Takes from `vector` its parts along the first `count` rows of `basis`, which are orthonormal.
void orthogonalise(std::span<double> vector, const Matrix& basis, size_t count);

}  // namespace similis
