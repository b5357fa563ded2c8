// Tiles of a matrix product from packed panels.
//
// BLAS would pack both operands again for every tile, and its edge kernels round differently from
// its main one, which splits the ties between equal rows.
#pragma once

#include "simd/isa/vector.hpp"

namespace similis::simd {
namespace {

// A patch of the tile stays in registers: 24 of the 32 of AVX-512 and NEON, otherwise 12 of 16.
inline constexpr size_t kPatchRows = kVectorRegisters / 4;
inline constexpr size_t kPatchVectors = 3;

// Features at a time: the columns of a patch then stay in the L1 cache, and float32 sums stay
// short.
inline constexpr size_t kPatchDepth = 128;

template <class T, bool kMax>
Vector<T> combine(Vector<T> a, Vector<T> b) {
  if constexpr (kMax) {
    return a > b ? a : b;
  } else {
    return a + b;
  }
}

template <class T>
const T* packed_row(const T* panels, size_t panel_depth, size_t row, size_t feature) {
  constexpr size_t kRows = kPanelRows<T>;
  return panels + ((row / kRows) * panel_depth + feature) * kRows + row % kRows;
}

/// It also fetches as much of another panel, from `ahead` on, into the L2 cache.
template <class T, bool kMax, size_t kVectors>
void multiply_patch(const T* rows, const T* const* columns, const T* ahead, size_t depth,
                    bool resume, T* patch, size_t stride) {
  Vector<T> totals[kPatchRows][kVectors];
  for (auto& row : totals) {
    for (auto& total : row) total = broadcast<T>(kMax ? -__builtin_inff() : 0);
  }
#pragma GCC unroll 2
  for (size_t k = 0; k < depth * kPanelRows<T>; k += kPanelRows<T>) {
    __builtin_prefetch(ahead + k, 0, 2);
    Vector<T> right[kVectors];
    for (size_t v = 0; v < kVectors; ++v) right[v] = load(columns[v] + k);
    const Factors<T, kPatchRows> factors(rows + k);
#pragma GCC unroll 8
    for (size_t i = 0; i < kPatchRows; ++i) {
      const Vector<T> left = factors[i];
      for (size_t v = 0; v < kVectors; ++v) {
        totals[i][v] = combine<T, kMax>(left * right[v], totals[i][v]);
      }
    }
  }
#pragma GCC unroll 8
  for (size_t i = 0; i < kPatchRows; ++i) {
    for (size_t v = 0; v < kVectors; ++v) {
      T* target = patch + i * stride + v * kLanes<T>;
      store(target, resume ? combine<T, kMax>(load(target), totals[i][v]) : totals[i][v]);
    }
  }
}

/// The patches of one run of features take turns to fetch the next run, a panel each.
template <class T>
const T* panel_ahead(Panels<T> panels, TileShape shape, size_t turn, size_t feature) {
  const size_t row = turn / 2 * kPanelRows<T>;
  const bool of_rows = turn % 2 == 0;
  if (feature >= panels.depth || row >= (of_rows ? shape.rows : shape.columns)) return nullptr;
  return packed_row(of_rows ? panels.rows : panels.columns, panels.depth, row, feature);
}

template <class T, bool kMax>
void multiply_panels(Panels<T> panels, TileShape shape, bool resume, T* tile) {
  constexpr size_t kPatchColumns = kPatchVectors * kLanes<T>;
  static_assert(kPanelRows<T> % kPatchRows == 0 && kPatchVectors == 3);
  for (size_t k = 0; k < panels.depth; k += kPatchDepth) {
    const size_t depth = lesser(kPatchDepth, panels.depth - k);
    size_t turn = 0;
    for (size_t j = 0; j < shape.columns; j += kPatchColumns) {
      const size_t vectors = lesser(kPatchVectors, (shape.columns - j + kLanes<T> - 1) / kLanes<T>);
      const T* columns[kPatchVectors] = {};
      for (size_t v = 0; v < vectors; ++v) {
        columns[v] = packed_row(panels.columns, panels.depth, j + v * kLanes<T>, k);
      }
      const size_t rows = shape.upper ? lesser(shape.rows, j + kPatchColumns) : shape.rows;
      for (size_t i = 0; i < rows; i += kPatchRows) {
        const T* own = packed_row(panels.rows, panels.depth, i, k);
        const T* ahead = panel_ahead(panels, shape, turn++, k + depth);
        // The vectors that lie wholly below the diagonal.
        const size_t below = shape.upper && i > j ? (i - j) / kLanes<T> : 0;
        if (below >= vectors) break;
        const auto multiply = vectors - below == 3   ? multiply_patch<T, kMax, 3>
                              : vectors - below == 2 ? multiply_patch<T, kMax, 2>
                                                     : multiply_patch<T, kMax, 1>;
        multiply(own, columns + below, ahead != nullptr ? ahead : own, depth, resume || k > 0,
                 tile + i * shape.stride + j + below * kLanes<T>, shape.stride);
      }
    }
  }
}

}  // namespace
}  // namespace similis::simd
