// Converting, centring and packing rows of an input.
#pragma once

#include <utility>

#include "simd/isa/vector.hpp"

namespace similis::simd {
namespace {

template <class T>
void widen(const T* __restrict in, std::ptrdiff_t in_stride, Extent extent,
           double* __restrict out) {
  // The block below comes soon, and its rows are too short for the processor to foresee that.
  const std::ptrdiff_t ahead = static_cast<std::ptrdiff_t>(extent.rows) * in_stride;
  for (size_t i = 0; i < extent.rows; ++i) {
    const T* row = in + static_cast<std::ptrdiff_t>(i) * in_stride;
    for_each_vector(extent.columns, [&](size_t j, auto lanes) {
      __builtin_prefetch(row + j + ahead, 0, 2);
      lanes.store(out + i * extent.stride + j, lanes.load(row + j));
    });
    __builtin_prefetch(row + extent.columns - 1 + ahead, 0, 2);  // a row may end in a further line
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
        double padded[kWidth] = {};
        for_each_vector(width,
                        [&](size_t j, auto lanes) { store(padded + j, lanes.load(row + j)); });
        for (size_t j = 0; j < kWidth; ++j) line[j] = static_cast<T>(padded[j]);
      }
    }
  }
}

inline void summarise_columns(const double* __restrict in, Extent extent,
                              const double* __restrict first, double* __restrict sums,
                              double* __restrict spreads) {
  for_each_vector(extent.columns, [&](size_t j, auto lanes) {
    const Vector<double> origin = lanes.load(first + j);
    Vector<double> sum = lanes.load(sums + j);
    Vector<double> spread = lanes.load(spreads + j);
    for (size_t i = 0; i < extent.rows; ++i) {
      const Vector<double> deviation = lanes.load(in + i * extent.stride + j) - origin;
      const Vector<double> size = deviation > -deviation ? deviation : -deviation;
      sum += deviation;
      spread = size > spread ? size : spread;
    }
    lanes.store(sums + j, sum);
    lanes.store(spreads + j, spread);
  });
}

inline void centre_columns(double* __restrict values, Extent extent, const double* __restrict first,
                           const double* __restrict means, double scale) {
  for (size_t i = 0; i < extent.rows; ++i) {
    double* row = values + i * extent.stride;
    for_each_vector(extent.columns, [&](size_t j, auto lanes) {
      lanes.store(row + j,
                  ((lanes.load(row + j) - lanes.load(first + j)) - lanes.load(means + j)) * scale);
    });
  }
}

/// Alternate runs of kUnit lanes of a and b, from one half of each span of kSpan lanes.
template <class T, size_t kUnit, size_t kSpan, size_t kHalf, size_t... kLane>
Vector<T> zip(Vector<T> a, Vector<T> b, std::index_sequence<kLane...> /*lanes*/) {
  return __builtin_shufflevector(
      a, b,
      (kLane / kSpan * kSpan + kHalf * kSpan / 2 + kLane % kSpan / (2 * kUnit) * kUnit +
       kLane % kUnit + kLane / kUnit % 2 * kLanes<T>)...);
}

/// A square of runs, in vectors kUnit apart, is transposed within each span by zipping its halves
/// once for each bit of its side.
template <class T, size_t kUnit, size_t kSpan>
[[gnu::always_inline]] inline void transpose_runs(Vector<T>* square) {
  constexpr size_t kSide = kSpan / kUnit;
  constexpr auto kAll = std::make_index_sequence<kLanes<T>>();
#pragma GCC unroll 4
  for (size_t bit = 1; bit < kSide; bit *= 2) {
    Vector<T> zipped[kSide] = {};
#pragma GCC unroll 4
    for (size_t i = 0; 2 * i + 1 < kSide; ++i) {
      const Vector<T> a = square[i * kUnit];
      const Vector<T> b = square[(i + kSide / 2) * kUnit];
      zipped[2 * i] = zip<T, kUnit, kSpan, 0>(a, b, kAll);
      zipped[2 * i + 1] = zip<T, kUnit, kSpan, 1>(a, b, kAll);
    }
#pragma GCC unroll 4
    for (size_t i = 0; i < kSide; ++i) square[i * kUnit] = zipped[i];
  }
}

/// Shuffles are cheapest within 16 bytes, and of whole such runs, so those are transposed in turn.
template <class T>
void interleave_rows(const T* const* rows, size_t size, T* panel) {
  constexpr size_t kSide = kLanes<T>;
  constexpr size_t kRun = 16 / sizeof(T);
  for (size_t j = 0; j < size; j += kSide) {
    for (size_t first = 0; first < kPanelRows<T>; first += kSide) {
      Vector<T> square[kSide];
#pragma GCC unroll 16
      for (size_t i = 0; i < kSide; ++i) {
        square[i] = load(rows[first + i] + j);
        __builtin_prefetch(rows[first + i] + j + 4 * kPanelRows<T>);
      }
#pragma GCC unroll 4
      for (size_t i = 0; i < kSide; i += kRun) transpose_runs<T, 1, kRun>(square + i);
      if constexpr (kSide > kRun) {
#pragma GCC unroll 4
        for (size_t i = 0; i < kRun; ++i) transpose_runs<T, kRun, kSide>(square + i);
      }
#pragma GCC unroll 16
      for (size_t i = 0; i < kSide; ++i) store(panel + (j + i) * kPanelRows<T> + first, square[i]);
    }
  }
}

template <class T>
void gather_lines(const T* panel, const std::uint32_t* positions, size_t size, T* out) {
  constexpr size_t kLine = kPanelRows<T>;
  for (size_t i = 0; i < size; ++i) {
    for (size_t k = 0; k < kLine; k += kLanes<T>)
      store(out + i * kLine + k, load(panel + positions[i] * kLine + k));
  }
}

template <class T>
void gather(const T* __restrict values, const std::uint32_t* __restrict positions, size_t size,
            T* __restrict out) {
  for (size_t i = 0; i < size; ++i) out[i] = values[positions[i]];
}

}  // namespace
}  // namespace similis::simd
