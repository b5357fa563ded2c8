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

template <class T>
double dot_gathered(const T* a, const T* panel, const std::uint32_t* positions, size_t size) {
  constexpr size_t kLine = kPanelRows<T>;
  constexpr size_t kChains = 4;
  constexpr size_t kRunLines = kRunLength<T> / kLine;
  const auto add_line = [=](size_t i, Vector<T>& sum) {
    __builtin_prefetch(a + (i + 32) * kLine);
    for (size_t k = 0; k < kLine; k += kLanes<T>)
      sum += load(a + i * kLine + k) * load(panel + positions[i] * kLine + k);
  };
  double total = 0;
  for (size_t i = 0; i < size;) {
    const size_t end = lesser(size, i + kRunLines);
    Vector<T> sums[kChains] = {};
    while (i + kChains <= end) {
#pragma GCC unroll 4
      for (auto& sum : sums) add_line(i++, sum);
    }
    while (i < end) add_line(i++, sums[0]);
    total += sum_lanes<T>((sums[0] + sums[1]) + (sums[2] + sums[3]));
  }
  return total;
}

inline void add_squared_norms(const double* values, Extent extent, double* norms) {
  for (size_t i = 0; i < extent.rows; ++i, values += extent.stride) {
    Vector<double> sums{};
    for_each_vector(extent.columns, [&](size_t j, auto lanes) {
      sums += lanes.load(values + j) * lanes.load(values + j);
    });
    norms[i] += sum_lanes<double>(sums);
  }
}

inline double squared_difference(const double* a, const double* b, double weight, double scale,
                                 size_t size) {
  return add_terms<double>(size, [=](auto at) {
    const auto difference = (at(a) - weight * at(b)) * scale;
    return difference * difference;
  });
}

inline void add_scaled(const double* __restrict values, double weight, size_t size,
                       double* __restrict sums) {
  for (size_t i = 0; i < size; ++i) sums[i] += weight * values[i];
}

/// Each row is used twice while it is in the cache, and kRows of them share each load of a vector.
template <size_t kRows>
void add_projections_of(const double* rows, Extent extent, const double* direction, double* sums) {
  Vector<double> weights[kRows] = {};
  for_each_vector(extent.columns, [&](size_t j, auto lanes) {
    for (size_t i = 0; i < kRows; ++i)
      weights[i] += lanes.load(rows + i * extent.stride + j) * lanes.load(direction + j);
  });
  for (auto& weight : weights) weight = broadcast(sum_lanes<double>(weight));
  for_each_vector(extent.columns, [&](size_t j, auto lanes) {
    Vector<double> sum = lanes.load(sums + j);
    for (size_t i = 0; i < kRows; ++i) sum += weights[i] * lanes.load(rows + i * extent.stride + j);
    lanes.store(sums + j, sum);
  });
}

inline void add_projections(const double* rows, Extent extent, const double* direction,
                            double* sums) {
  constexpr size_t kRows = 8;
  size_t i = 0;
  for (; i + kRows <= extent.rows; i += kRows)
    add_projections_of<kRows>(rows + i * extent.stride, extent, direction, sums);
  for (; i < extent.rows; ++i)
    add_projections_of<1>(rows + i * extent.stride, extent, direction, sums);
}

inline Bounds bounds(const double* values, size_t size) {
  Vector<double> least = broadcast(values[0]);
  Vector<double> greatest = least;
  const auto include = [&](Vector<double> x) {
    least = x < least ? x : least;
    greatest = x > greatest ? x : greatest;
  };
  size_t i = 0;
  for (; i + kLanes<double> <= size; i += kLanes<double>) include(load(values + i));
  for (; i < size; ++i) include(broadcast(values[i]));
  for (size_t lane = 0; lane < kLanes<double>; ++lane) {
    include(broadcast<double>(least[lane]));
    include(broadcast<double>(greatest[lane]));
  }
  return {least[0], greatest[0]};
}

inline void shift_and_add_moments(double* values, size_t size, double shift, double* moments) {
  constexpr size_t kChains = 4;
  Vector<double> sums[kChains] = {};
  Vector<double> squares[kChains] = {};
  size_t i = 0;
  while (i + kChains * kLanes<double> <= size) {
#pragma GCC unroll 4
    for (size_t chain = 0; chain < kChains; ++chain, i += kLanes<double>) {
      const Vector<double> x = load(values + i) - shift;
      store(values + i, x);
      sums[chain] += x;
      squares[chain] += x * x;
    }
  }
  double total = sum_lanes<double>((sums[0] + sums[1]) + (sums[2] + sums[3]));
  double square_total = sum_lanes<double>((squares[0] + squares[1]) + (squares[2] + squares[3]));
  for (; i < size; ++i) {
    values[i] -= shift;
    total += values[i];
    square_total += values[i] * values[i];
  }
  moments[0] += total;
  moments[1] += square_total;
}

inline void add_pair_sums(const double* entries, size_t size, size_t i, size_t j, size_t conditions,
                          double* sums) {
  constexpr size_t kWidth = kLanes<double>;
  for (; size > 0; ++i, j = i + 1) {
    const size_t length = lesser(size, conditions - j);
    Vector<double> row{};
    double rest = 0;
    // From the end, so that each row meets the sums in the same vectors as the row before it did.
    size_t k = length;
    for (; k >= kWidth; k -= kWidth) {
      const Vector<double> x = load(entries + k - kWidth);
      store(sums + j + k - kWidth, load(sums + j + k - kWidth) + x);
      row += x;
    }
    for (size_t lane = 0; lane + 1 < kWidth; ++lane) {  // a fixed count, so that it is unrolled
      if (lane == k) break;
      sums[j + lane] += entries[lane];
      rest += entries[lane];
    }
    sums[i] += sum_lanes<double>(row) + rest;
    entries += length;
    size -= length;
  }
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
  constexpr size_t kRows = kVectorRegisters / 8;  // their sums take half of the registers
  for (size_t r = 0; r < 4; r += kRows) dots_by_4<T, kRows>(a + r, b, size, sums + 4 * r);
}

}  // namespace
}  // namespace similis::simd
