// The passes of Householder reductions.
//
// LAPACK reads the matrix once or twice for each step, and updates it by blocks in between. For a
// matrix that fits the cache it is quicker to leave each step's update to the next step's one pass.
#pragma once

#include "simd/isa/vector.hpp"

namespace similis::simd {
namespace {

inline void tridiagonal_pass(double* matrix, Extent extent, RankTwo<double> update, const double* v,
                             double* product) {
  constexpr size_t kRows = 2;
  constexpr size_t kBlock = kPanelRows<double>;
  for (size_t i = 0; i < extent.rows; i += kRows) {
    double* rows = matrix + i * extent.stride;
    Vector<double> a[kRows];
    Vector<double> b[kRows];
    Vector<double> own[kRows];
    Vector<double> dots[kRows] = {};
    for (size_t r = 0; r < kRows; ++r) {
      a[r] = broadcast(update.a[i + r]);
      b[r] = broadcast(update.b[i + r]);
      own[r] = broadcast(v[i + r]);
    }
    // Returns what the entries add to the product as their mirror images.
    const auto visit = [&](size_t j, Vector<double> mirrored) {
      const Vector<double> x = load(update.x + j);
      const Vector<double> y = load(update.y + j);
      const Vector<double> weights = load(v + j);
#pragma GCC unroll 2
      for (size_t r = 0; r < kRows; ++r) {
        double* at = rows + r * extent.stride + j;
        const Vector<double> entries = load(at) - a[r] * x - b[r] * y;
        store(at, entries);
        dots[r] += entries * weights;
        mirrored += entries * own[r];
      }
      return mirrored;
    };
    const size_t diagonal = i / kBlock * kBlock;
    for (size_t j = 0; j < diagonal; j += kBlock) {
      for (size_t r = 0; r < kRows; ++r) __builtin_prefetch(rows + (kRows + r) * extent.stride + j);
#pragma GCC unroll 4
      for (size_t k = j; k < j + kBlock; k += kLanes<double>)
        store(product + k, visit(k, load(product + k)));
    }
    for (size_t k = diagonal; k < diagonal + kBlock; k += kLanes<double>)
      visit(k, Vector<double>{});
    for (size_t r = 0; r < kRows; ++r) product[i + r] = sum_lanes<double>(dots[r]);
  }
}

/// In float32 throughout: `sum_lanes` would cost as much as a short row.
inline float sum_in_single(Vector<float> vector) {
  using Four [[gnu::vector_size(16)]] = float;
  Four parts[kLanes<float> / 4];
  __builtin_memcpy(&parts, &vector, sizeof vector);
  Four sum = parts[0];
  for (size_t k = 1; k < kLanes<float> / 4; ++k) sum += parts[k];
  sum += __builtin_shufflevector(sum, sum, 2, 3, 0, 1);
  return sum[0] + sum[1];
}

inline void bidiagonal_pass(float* matrix, Extent extent, RankTwo<float> update, const float* v,
                            float* dots, float* sums) {
  constexpr size_t kRows = 4;
  for (size_t i = 0; i < extent.rows; i += kRows) {
    float* rows = matrix + i * extent.stride;
    Vector<float> a[kRows];
    Vector<float> b[kRows];
    Vector<float> totals[kRows] = {};
    for (size_t r = 0; r < kRows; ++r) {
      a[r] = broadcast(update.a[i + r]);
      b[r] = broadcast(update.b[i + r]);
    }
    for (size_t j = 0; j < extent.columns; j += kLanes<float>) {
      const Vector<float> x = load(update.x + j);
      const Vector<float> y = load(update.y + j);
      const Vector<float> weights = load(v + j);
#pragma GCC unroll 4
      for (size_t r = 0; r < kRows; ++r) {
        float* at = rows + r * extent.stride + j;
        const Vector<float> entries = load(at) - a[r] * x - b[r] * y;
        store(at, entries);
        totals[r] += entries * weights;
      }
    }
#pragma GCC unroll 4
    for (size_t r = 0; r < kRows; ++r) {
      dots[i + r] = sum_in_single(totals[r]);
      totals[r] = broadcast(rows[r * extent.stride + extent.columns - 1] - dots[i + r]);
    }
    for (size_t j = 0; j < extent.columns; j += kLanes<float>) {
      Vector<float> sum = load(sums + j);
#pragma GCC unroll 4
      for (size_t r = 0; r < kRows; ++r) sum += totals[r] * load(rows + r * extent.stride + j);
      store(sums + j, sum);
    }
  }
}

}  // namespace
}  // namespace similis::simd
