// Converting, centring and packing rows of an input.
#pragma once

#include "simd/isa/vector.hpp"

namespace similis::simd {
namespace {

template <class T>
void widen(const T* __restrict in, std::ptrdiff_t in_stride, Extent extent,
           double* __restrict out) {
  for (size_t i = 0; i < extent.rows; ++i) {
    const T* row = in + static_cast<std::ptrdiff_t>(i) * in_stride;
    for (size_t j = 0; j < extent.columns; ++j) out[i * extent.stride + j] = row[j];
  }
}

template <class T>
void accumulate(const T* __restrict in, size_t size, double* __restrict sums) {
  for (size_t i = 0; i < size; ++i) sums[i] += in[i];
}

template <class T>
void interleave(const double* __restrict in, Extent extent, T* __restrict panel) {
  constexpr size_t kRows = kPanelRows<T>;
  if (extent.rows == kRows) {
    for (size_t j = 0; j < extent.columns; ++j) {
#pragma GCC unroll 16
      for (size_t i = 0; i < kRows; ++i) {
        panel[j * kRows + i] = static_cast<T>(in[i * extent.stride + j]);
      }
    }
    return;
  }
  for (size_t j = 0; j < extent.columns; ++j) {
    for (size_t i = 0; i < kRows; ++i) {
      panel[j * kRows + i] = i < extent.rows ? static_cast<T>(in[i * extent.stride + j]) : 0;
    }
  }
}

template <class T>
void deal_columns(const double* __restrict in, Extent extent, T* __restrict panels, size_t depth) {
  constexpr size_t kWidth = kPanelRows<T>;
  for (size_t first = 0; first < extent.columns; first += kWidth, panels += depth * kWidth) {
    const size_t width = lesser(kWidth, extent.columns - first);
    for (size_t i = 0; i < extent.rows; ++i) {
      const double* row = in + i * extent.stride + first;
      T* line = panels + i * kWidth;
      if (width == kWidth) {
        for (size_t j = 0; j < kWidth; ++j) line[j] = static_cast<T>(row[j]);
      } else {
        for (size_t j = 0; j < kWidth; ++j) line[j] = j < width ? static_cast<T>(row[j]) : 0;
      }
    }
  }
}

inline void summarise_columns(const double* __restrict in, Extent extent,
                              const double* __restrict first, double* __restrict sums,
                              double* __restrict spreads) {
  for (size_t i = 0; i < extent.rows; ++i) {
    for (size_t j = 0; j < extent.columns; ++j) {
      const double deviation = in[i * extent.stride + j] - first[j];
      const double size = __builtin_fabs(deviation);
      sums[j] += deviation;
      spreads[j] = size > spreads[j] ? size : spreads[j];
    }
  }
}

inline void centre_columns(double* __restrict values, Extent extent, const double* __restrict first,
                           const double* __restrict means, double scale) {
  for (size_t i = 0; i < extent.rows; ++i) {
    double* row = values + i * extent.stride;
    for (size_t j = 0; j < extent.columns; ++j) row[j] = ((row[j] - first[j]) - means[j]) * scale;
  }
}

}  // namespace
}  // namespace similis::simd
