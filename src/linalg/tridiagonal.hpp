// A positive semidefinite matrix as QTQᵀ, with T tridiagonal and Q orthogonal. Its eigenvalues,
// some of its eigenvectors and its powers then cost little.
#pragma once

#include <vector>

#include "linalg/matrix.hpp"

namespace similis {

class Tridiagonal {
 public:
  Tridiagonal(const Matrix& symmetric, const Context& context);

  [[nodiscard]] size_t size() const { return diagonal_.size(); }

  /// In descending order.
  [[nodiscard]] std::vector<double> eigenvalues() const;

  /// At least the largest eigenvalue, and at most three times that.
  [[nodiscard]] double bound() const;

  /// Σ √(λ + shift) over the eigenvalues; NaN if one of those sums is not positive.
  [[nodiscard]] double sum_of_roots(double shift) const;

  /// A row for each of these eigenvalues, to the precision of float32. Each is found by itself, so
  /// it is off by about 10⁻¹⁶ of the largest eigenvalue over the distance to the nearest other one.
  [[nodiscard]] Matrix rough_eigenvectors(std::span<const double> values,
                                          const Context& context) const;

  /// v ↦ Qᵀv
  void enter(std::span<double> vector) const;
  /// v ↦ Qv
  void leave(std::span<double> vector) const;
  /// out = T · in
  void multiply(std::span<const double> in, std::span<double> out) const;

 private:
  void reduce_in_cache(const Context& context);
  void reflect(size_t step, std::span<double> vector) const;
  void find_vector(double value, std::span<double> vector, std::span<double> scratch) const;

  /// Q as LAPACK keeps it: row k + 1 starts with the first k entries of reflection k.
  Matrix reflections_;
  std::vector<double> weights_;
  std::vector<double> diagonal_;
  std::vector<double> beside_;  ///< the diagonal next to it, and then a 0
  double unit_ = 1;             ///< the power of two that T is held in multiples of
};

}  // namespace similis
