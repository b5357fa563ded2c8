// Products of matrices that fit the L1 cache, read where they lie. BLAS would spend longer on
// packing them than on multiplying.
#pragma once

#include "simd/isa/vector.hpp"

namespace similis::simd {
namespace {

/// The last vector of a row overlaps the one before it, so that none is partial.
template <size_t kRows, size_t kVectors>
void multiply_small_patch(const SmallProduct& p, size_t row, size_t column, double* out) {
  size_t places[kVectors];
  for (size_t v = 0; v < kVectors; ++v)
    places[v] = lesser(column + v * kLanes<double>, p.columns - kLanes<double>);
  Vector<double> totals[kRows][kVectors];
  for (auto& line : totals) {
    for (auto& total : line) total = Vector<double>{};
  }
  const double* a = p.a + row * p.a_row_stride;
  const double* b = p.b;
  for (size_t k = 0; k < p.depth; ++k, a += p.a_column_stride, b += p.columns) {
    Vector<double> right[kVectors];
    for (size_t v = 0; v < kVectors; ++v) right[v] = load(b + places[v]);
#pragma GCC unroll 4
    for (size_t i = 0; i < kRows; ++i) {
      const Vector<double> left = broadcast(a[i * p.a_row_stride]);
      for (size_t v = 0; v < kVectors; ++v) totals[i][v] += left * right[v];
    }
  }
#pragma GCC unroll 4
  for (size_t i = 0; i < kRows; ++i) {
    for (size_t v = 0; v < kVectors; ++v) {
      const size_t place = (row + i) * p.columns + places[v];
      const Vector<double> product = totals[i][v] * p.weight;
      store(out + place, p.base == nullptr ? product : product + load(p.base + place) * p.kept);
    }
  }
}

/// So does the last patch of rows.
template <size_t kRows>
void multiply_small_by_patches(const SmallProduct& p, double* out) {
  for (size_t j = 0; j < p.columns; j += 3 * kLanes<double>) {
    const size_t left = p.columns - j;
    const auto patch = left > 2 * kLanes<double> ? multiply_small_patch<kRows, 3>
                       : left > kLanes<double>   ? multiply_small_patch<kRows, 2>
                                                 : multiply_small_patch<kRows, 1>;
    for (size_t i = 0; i < p.rows; i += kRows) patch(p, lesser(i, p.rows - kRows), j, out);
  }
}

inline void multiply_small(SmallProduct p, double* out) {
  if (p.columns >= kLanes<double>) {
    (p.rows >= 4 ? multiply_small_by_patches<4> : multiply_small_by_patches<1>)(p, out);
    return;
  }
  for (size_t i = 0; i < p.rows; ++i) {
    for (size_t j = 0; j < p.columns; ++j) {
      double total = 0;
      for (size_t k = 0; k < p.depth; ++k)
        total += p.a[i * p.a_row_stride + k * p.a_column_stride] * p.b[k * p.columns + j];
      const size_t place = i * p.columns + j;
      out[place] = total * p.weight + (p.base == nullptr ? 0 : p.base[place] * p.kept);
    }
  }
}

}  // namespace
}  // namespace similis::simd
