// Sums and dot products. Short runs are added in the input's precision, and the runs in float64.
#pragma once

#include "simd/isa/vector.hpp"

namespace similis::simd {
namespace {

template <class T>
inline constexpr size_t kRunLength = 256 * kLanes<T>;

/// Σ term(i), where `term` maps the loads at i to a vector or, for the tail, to a number.
template <class T, class Term>
double add_terms(size_t size, Term term) {
  constexpr size_t kChains = 4;  // hides the latency of an addition
  const auto vector_at = [](size_t i) { return [i](const T* values) { return load(values + i); }; };
  double total = 0;
  size_t i = 0;
  while (i + kLanes<T> <= size) {
    const size_t end = lesser(size, i + kRunLength<T>);
    Vector<T> sums[kChains] = {};
    while (i + kChains * kLanes<T> <= end) {
#pragma GCC unroll 4
      for (auto& sum : sums) {
        sum += term(vector_at(i));
        i += kLanes<T>;
      }
    }
    for (; i + kLanes<T> <= end; i += kLanes<T>) sums[0] += term(vector_at(i));
    total += sum_lanes<T>((sums[0] + sums[1]) + (sums[2] + sums[3]));
  }
  for (; i < size; ++i) total += term([i](const T* values) { return values[i]; });
  return total;
}

inline double sum(const double* values, size_t size) {
  return add_terms<double>(size, [=](auto at) { return at(values); });
}

template <class T>
double dot(const T* a, const T* b, size_t size) {
  return add_terms<T>(size, [=](auto at) { return at(a) * at(b); });
}

inline void add_squared_norms(const double* values, Extent extent, double* norms) {
  constexpr size_t kWidth = kLanes<double>;
  const size_t whole = extent.columns / kWidth * kWidth;
  for (size_t i = 0; i < extent.rows; ++i, values += extent.stride) {
    Vector<double> sums{};
    for (size_t j = 0; j < whole; j += kWidth) sums += load(values + j) * load(values + j);
    double tail = 0;
    for (size_t j = whole; j < whole + kWidth - 1 && j < extent.columns; ++j)
      tail += values[j] * values[j];
    norms[i] += sum_lanes<double>(sums) + tail;
  }
}

inline double squared_difference(const double* a, const double* b, double weight, double scale,
                                 size_t size) {
  return add_terms<double>(size, [=](auto at) {
    const auto difference = (at(a) - weight * at(b)) * scale;
    return difference * difference;
  });
}

template <class T, size_t kRows>
void dots_by_4(const T* const* a, const T* const* b, size_t size, double* sums) {
  size_t i = 0;
  while (i + kLanes<T> <= size) {
    const size_t end = lesser(size, i + kRunLength<T>);
    Vector<T> totals[kRows][4] = {};
    for (; i + kLanes<T> <= end; i += kLanes<T>) {
#pragma GCC unroll 4
      for (size_t r = 0; r < kRows; ++r) {
        for (size_t c = 0; c < 4; ++c) totals[r][c] += load(a[r] + i) * load(b[c] + i);
      }
    }
#pragma GCC unroll 16
    for (size_t k = 0; k < 4 * kRows; ++k) sums[k] += sum_lanes<T>(totals[k / 4][k % 4]);
  }
  for (; i < size; ++i) {
    for (size_t k = 0; k < 4 * kRows; ++k) sums[k] += a[k / 4][i] * b[k % 4][i];
  }
}

template <class T>
void dots_4x4(const T* const* a, const T* const* b, size_t size, double* sums) {
  constexpr size_t kRows = kVectorBytes == 64 ? 4 : 2;  // as many as the registers hold
  for (size_t r = 0; r < 4; r += kRows) dots_by_4<T, kRows>(a + r, b, size, sums + 4 * r);
}

}  // namespace
}  // namespace similis::simd
