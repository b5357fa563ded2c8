// A dense float64 matrix, stored row after row and charged to the memory budget.
#pragma once

#include <similis/matrix_view.hpp>

#include "simd/dispatch.hpp"
#include "support/context.hpp"

namespace similis {

/// A view of part of a matrix.
template <class T>
struct Dense {
  T* data;
  size_t rows;
  size_t columns;
  size_t stride;
};

class Matrix {
 public:
  Matrix() = default;
  /// Filled with zeros.
  Matrix(size_t rows, size_t columns, const Context& context)
      : values_(context.budget(), rows * columns, 0.0), rows_(rows), columns_(columns) {}

  /// The matrix whose entry (i, j) is entry(i, j).
  template <class Entry>
  static Matrix of(size_t rows, size_t columns, const Context& context, const Entry& entry) {
    Matrix matrix = unfilled(rows, columns, context);
    double* out = matrix.begin();
    for (size_t i = 0; i < rows; ++i) {
      for (size_t j = 0; j < columns; ++j) *out++ = entry(i, j);
    }
    return matrix;
  }

  static Matrix unfilled(size_t rows, size_t columns, const Context& context) {
    Matrix matrix;
    matrix.values_ = {context.budget(), rows * columns};
    matrix.rows_ = rows;
    matrix.columns_ = columns;
    return matrix;
  }

  [[nodiscard]] Matrix copy(const Context& context) const {
    return of(rows_, columns_, context, *this);
  }

  [[nodiscard]] Matrix transpose(const Context& context) const {
    return of(columns_, rows_, context, [this](size_t i, size_t j) { return (*this)(j, i); });
  }

  /// A copy with column j times weights[j], and only as many columns as there are weights.
  [[nodiscard]] Matrix weighted(std::span<const double> weights, const Context& context) const {
    return of(rows_, weights.size(), context,
              [&](size_t i, size_t j) { return (*this)(i, j) * weights[j]; });
  }

  [[nodiscard]] size_t rows() const { return rows_; }
  [[nodiscard]] size_t columns() const { return columns_; }
  [[nodiscard]] size_t size() const { return rows_ * columns_; }

  double& operator()(size_t i, size_t j) { return values_[i * columns_ + j]; }
  double operator()(size_t i, size_t j) const { return values_[i * columns_ + j]; }
  [[nodiscard]] std::span<double> row(size_t i) { return {begin() + i * columns_, columns_}; }
  [[nodiscard]] std::span<const double> row(size_t i) const {
    return {begin() + i * columns_, columns_};
  }
  [[nodiscard]] double* begin() { return values_.begin(); }
  [[nodiscard]] double* end() { return values_.end(); }
  [[nodiscard]] const double* begin() const { return values_.begin(); }
  [[nodiscard]] const double* end() const { return values_.end(); }

  [[nodiscard]] Dense<const double> part(Range rows, Range columns) const {
    return {begin() + rows.begin * columns_ + columns.begin, rows.size, columns.size, columns_};
  }
  [[nodiscard]] Dense<const double> first_columns(size_t count) const {
    return part({0, rows_}, {0, count});
  }
  operator Dense<const double>() const { return part({0, rows_}, {0, columns_}); }
  [[nodiscard]] MatrixView view() const { return {begin(), rows_, columns_}; }

 private:
  Buffer<double> values_;
  size_t rows_ = 0;
  size_t columns_ = 0;
};

inline double dot(std::span<const double> a, std::span<const double> b) {
  return simd::typed<double>().dot(a.data(), b.data(), a.size());
}

inline double squared_norm(std::span<const double> values) { return dot(values, values); }

inline double sum_of(std::span<const double> values) {
  return simd::loops().sum(values.data(), values.size());
}

inline double trace_of(const Matrix& square) {
  double trace = 0;
  for (size_t i = 0; i < square.rows(); ++i) trace += square(i, i);
  return trace;
}

/// sums += weight · values
inline void add_scaled(std::span<const double> values, double weight, std::span<double> sums) {
  simd::loops().add_scaled(values.data(), weight, values.size(), sums.data());
}

}  // namespace similis
