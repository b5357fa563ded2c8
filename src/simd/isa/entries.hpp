// From a tile of dot products to a tile of distances or kernel entries.
#pragma once

#include "simd/isa/vector.hpp"

namespace similis::simd {
namespace {

/// Which lanes count, of the vector that starts at (row, column).
template <class T>
auto counted_lanes(TileShape shape, size_t row, size_t column) {
  const Vector<T> columns = lane_numbers<T>() + static_cast<T>(static_cast<int>(column));
  const T last_skipped = shape.upper ? static_cast<T>(static_cast<int>(row)) : -1;
  return (columns > last_skipped) & (columns < static_cast<T>(static_cast<int>(shape.columns)));
}

/// Whether all of them do.
template <class T>
bool is_interior(TileShape shape, size_t row, size_t column) {
  return column + kLanes<T> <= shape.columns && (!shape.upper || column > row);
}

inline double sum_squares(const double* tile, TileShape shape) {
  Vector<double> total{};
  for (size_t i = 0; i < shape.rows; ++i, tile += shape.stride) {
    Vector<double> sums{};
    for (size_t j = 0; j < shape.columns; j += kLanes<double>) {
      const Vector<double> x =
          counted_lanes<double>(shape, i, j) ? load(tile + j) : Vector<double>{};
      sums += x * x;
    }
    total += sums;
  }
  return sum_lanes<double>(total);
}

template <class T>
bool squared_distances(T* tile, TileShape shape, const T* row_norms, const T* column_norms,
                       T doubt) {
  Vector<T> least{};
  for (size_t i = 0; i < shape.rows; ++i) {
    T* row = tile + i * shape.stride;
    const T row_norm = row_norms[i];
    for (size_t j = 0; j < shape.columns; j += kLanes<T>) {
      const Vector<T> norms = load(column_norms + j) + row_norm;
      Vector<T> squares = norms - 2 * load(row + j);
      squares = squares < doubt * norms ? broadcast<T>(-1) : squares;
      if (!is_interior<T>(shape, i, j)) {
        squares = counted_lanes<T>(shape, i, j) ? squares : Vector<T>{};
      }
      least = squares < least ? squares : least;
      store(row + j, squares);
    }
  }
  return sum_lanes<T>(least) < 0;
}

template <class T>
size_t find_reaching(const T* tile, TileShape shape, T sign, const T* row_floors,
                     const T* column_floors, std::uint32_t* found) {
  size_t count = 0;
  for (size_t i = 0; i < shape.rows; ++i, tile += shape.stride) {
    const Vector<T> row_floor = broadcast(row_floors[i]);
    // Few entries reach a floor, so 64 share one unpredictable branch.
    for (size_t first = 0; first < shape.columns; first += 64) {
      std::uint64_t bits = 0;
      for (size_t j = first; j < lesser(first + 64, shape.columns); j += kLanes<T>) {
        const Vector<T> floors = load(column_floors + j);
        const Vector<T> lower = floors < row_floor ? floors : row_floor;
        bits |= std::uint64_t{lanes_reaching<T>(load(tile + j) * sign, lower)} << (j - first);
      }
      for (; bits != 0; bits &= bits - 1) {
        const size_t j = first + static_cast<size_t>(__builtin_ctzll(bits));
        found[count] = static_cast<std::uint32_t>(i << 16U | j);
        count += j < shape.columns && (!shape.upper || j > i) ? 1 : 0;
      }
    }
  }
  return count;
}

template <class T>
Sifted sift(const T* tile, TileShape shape, T low, T high, T* inside) {
  const Vector<T> infinite = broadcast<T>(__builtin_inff());
  const Vector<T> ones = broadcast<T>(1);
  Vector<T> zeros{};
  Vector<T> below{};
  Vector<T> least_above = infinite;
  size_t count = 0;
  for (size_t i = 0; i < shape.rows; ++i, tile += shape.stride) {
    // Few entries are inside, so 64 share one unpredictable branch.
    for (size_t first = 0; first < shape.columns; first += 64) {
      std::uint64_t bits = 0;
      const auto take = [&](size_t offset, Vector<T> x) {
        zeros += x == 0 ? ones : Vector<T>{};
        below += x < low ? ones : Vector<T>{};
        const Vector<T> above = x > high ? x : infinite;
        least_above = above < least_above ? above : least_above;
        const unsigned lanes =
            lanes_reaching<T>(x, broadcast(low)) & lanes_reaching<T>(broadcast(high), x);
        bits |= std::uint64_t{lanes} << offset;
      };
      if (first + 64 <= shape.columns && is_interior<T>(shape, i, first)) {
#pragma GCC unroll 8
        for (size_t j = 0; j < 64; j += kLanes<T>) take(j, load(tile + first + j));
      } else {
        for (size_t j = first; j < lesser(first + 64, shape.columns); j += kLanes<T>)
          take(j - first, counted_lanes<T>(shape, i, j) ? load(tile + j) : infinite);
      }
      for (; bits != 0; bits &= bits - 1)
        inside[count++] = tile[first + static_cast<size_t>(__builtin_ctzll(bits))];
    }
  }
  T least = least_above[0];
  for (size_t lane = 1; lane < kLanes<T>; ++lane)
    least = least_above[lane] < least ? least_above[lane] : least;
  return {static_cast<size_t>(sum_lanes<T>(zeros)), static_cast<size_t>(sum_lanes<T>(below)), count,
          least};
}

template <class T, Curve kCurve>
void map_along(const T* in, TileShape shape, EntryMap map, T* out, double* row_sums,
               double* column_sums) {
  const auto origin = static_cast<T>(map.origin);
  const auto slope = static_cast<T>(map.slope);
  const auto offset = static_cast<T>(map.offset);
  for (size_t j = 0; j < shape.columns; ++j) column_sums[j] = 0;
  for (size_t i = 0; i < shape.rows; ++i) {
    T* row = out + i * shape.stride;
    Vector<T> sums{};
    for (size_t j = 0; j < shape.stride; j += kLanes<T>) {
      Vector<T> x = load(in + i * shape.stride + j);
      if (map.root) x = square_root<T>(x);
      x = (x - origin) * slope;
      if constexpr (kCurve != Curve::identity) x = exponential<T, kCurve == Curve::expm1>(x);
      x -= offset;
      if (!is_interior<T>(shape, i, j)) x = counted_lanes<T>(shape, i, j) ? x : Vector<T>{};
      sums += x;
      store(row + j, x);
    }
    row_sums[i] = sum_lanes<T>(sums);
    for (size_t j = 0; j < shape.columns; ++j) column_sums[j] += row[j];
  }
}

template <class T>
void map_entries(const T* in, TileShape shape, EntryMap map, T* out, double* row_sums,
                 double* column_sums) {
  const auto run = map.curve == Curve::identity ? map_along<T, Curve::identity>
                   : map.curve == Curve::exp    ? map_along<T, Curve::exp>
                                                : map_along<T, Curve::expm1>;
  run(in, shape, map, out, row_sums, column_sums);
}

}  // namespace
}  // namespace similis::simd
