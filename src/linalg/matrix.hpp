// A dense float64 matrix, stored row after row and charged to the memory budget.
#pragma once

#include <similis/matrix_view.hpp>

#include "support/context.hpp"

namespace similis {

/// A view of part of one.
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

  /// With entry(i, j) everywhere.
  template <class Entry>
  static Matrix of(size_t rows, size_t columns, const Context& context, const Entry& entry) {
    Matrix matrix(rows, columns, context);
    for (size_t i = 0; i < rows; ++i) {
      for (size_t j = 0; j < columns; ++j) matrix(i, j) = entry(i, j);
    }
    return matrix;
  }

  [[nodiscard]] Matrix copy(const Context& context) const {
    return of(rows_, columns_, context, *this);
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
  operator Dense<const double>() const { return part({0, rows_}, {0, columns_}); }
  [[nodiscard]] MatrixView view() const { return {begin(), rows_, columns_}; }

 private:
  Buffer<double> values_;
  size_t rows_ = 0;
  size_t columns_ = 0;
};

}  // namespace similis
