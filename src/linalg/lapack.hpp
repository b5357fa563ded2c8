// Typed calls into the BLAS table. A matrix that is taken by value is used up as workspace.
#pragma once

#include <optional>

#include "linalg/matrix.hpp"

namespace similis {

struct Factor {
  Factor(Dense<const double> matrix, bool transposed = false)
      : matrix(matrix), transposed(transposed) {}
  Factor(const Matrix& matrix) : matrix(matrix) {}

  [[nodiscard]] size_t rows() const { return transposed ? matrix.columns : matrix.rows; }
  [[nodiscard]] size_t columns() const { return transposed ? matrix.rows : matrix.columns; }

  Dense<const double> matrix;
  bool transposed = false;
};

inline Factor transposed(Dense<const double> matrix) { return {matrix, true}; }

/// out += weight · ab, densely stored. Large products go by strips, which the pool's threads share.
void add_product(Factor a, Factor b, double* out, const Context& context, double weight = 1);
Matrix multiply(Factor a, Factor b, const Context& context);
/// ab in float32. The entries must lie well within its range.
Matrix multiply_in_single(const Matrix& a, Factor b, const Context& context);

/// aaᵀ, which is exactly symmetric.
Matrix multiply_by_own_transpose(Factor a, const Context& context);

/// Takes further rows into the triangle R of a QR decomposition, and destroys them. Both are given
/// transposed: `triangle` is Rᵀ, and `rows` has a column for each new row.
void extend_qr(double* triangle, Dense<double> rows);

/// Turns a symmetric A into the upper triangle R with RᵀR = A. Returns 1/‖A⁻¹‖₁ as LAPACK estimates
/// it, which lies below A's least eigenvalue, or 0 if A is not positive definite.
double factorise(Matrix& matrix);

/// rows ↦ rows · R⁻¹, in float32 if `single`.
void divide_by_triangle(Matrix& rows, const Matrix& triangle, bool single, const Context& context);

/// rows ↦ rows · (RᵀR)⁻¹
void divide_by_factorised(Matrix& rows, const Matrix& triangle, const Context& context);

/// The inverse of a symmetric matrix; empty unless it is positive definite beyond rounding.
std::optional<Matrix> invert_positive_definite(Matrix matrix);

/// A⁻¹B. Empty unless a pivot of A's Cholesky factorisation always exceeds `least_pivot`.
std::optional<Matrix> solve_positive_definite(Matrix a, const Matrix& b, double least_pivot,
                                              const Context& context);

/// The eigenvalues, in ascending order. With `vectors`, the rows of the symmetric matrix become its
/// eigenvectors.
std::vector<double> eigenvalues(Matrix& matrix, bool vectors, const Context& context);

/// The eigenvalues of any square matrix, in no order: a row with the real and imaginary part of
/// each.
Matrix complex_eigenvalues(Matrix matrix, const Context& context);

/// LAPACK's side of Tridiagonal. The matrix may be padded; its lower triangle becomes the
/// reflections.
void tridiagonalise(Matrix& matrix, std::span<double> diagonal, std::span<double> beside,
                    std::span<double> weights, const Context& context);
/// In ascending order.
std::vector<double> tridiagonal_eigenvalues(std::vector<double> diagonal,
                                            std::vector<double> beside);
/// v ↦ Qv for each row, in float32.
void reflect_in_single(const Matrix& reflections, std::span<const double> weights, Matrix& rows,
                       const Context& context);

/// The singular values, in descending order.
std::vector<double> singular_values(const Matrix& matrix, const Context& context);

/// left · diag(values) · right
struct Svd {
  Matrix left;
  std::vector<double> values;  ///< in descending order
  Matrix right;
};

/// The SVD, with as many values as the shorter side has entries.
Svd decompose(const Matrix& matrix, const Context& context);

}  // namespace similis
