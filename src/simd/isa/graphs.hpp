// The inner loops of assignment, transport and diffusion on a graph.
#pragma once

#include "simd/isa/vector.hpp"

namespace similis::simd {
namespace {

inline double largest_difference(const double* a, const double* b, size_t size) {
  constexpr size_t kWidth = kLanes<double>;
  double largest = a[0] - b[0];
  Vector<double> even = broadcast(largest);
  Vector<double> odd = even;
  size_t i = 0;
  for (; i + 2 * kWidth <= size; i += 2 * kWidth) {
    const Vector<double> first = load(a + i) - load(b + i);
    const Vector<double> second = load(a + i + kWidth) - load(b + i + kWidth);
    even = first > even ? first : even;
    odd = second > odd ? second : odd;
  }
  even = odd > even ? odd : even;
  for (size_t lane = 0; lane < kWidth; ++lane)
    largest = even[lane] > largest ? even[lane] : largest;
  for (; i < size; ++i) largest = a[i] - b[i] > largest ? a[i] - b[i] : largest;
  return largest;
}

inline double relax(Frontier frontier, const double* gains, double base, double row) {
  constexpr size_t kWidth = kLanes<double>;
  const Vector<double> infinite = broadcast(__builtin_inf());
  const size_t whole = frontier.size / kWidth * kWidth;
  Vector<double> least = infinite;
  for (size_t j = 0; j < whole; j += kWidth) {
    const Vector<double> offered = (load(frontier.prices + j) - load(gains + j)) + base;
    const Vector<double> known = load(frontier.distances + j);
    const Vector<double> distances = offered < known ? offered : known;
    store(frontier.sources + j, offered < known ? broadcast(row) : load(frontier.sources + j));
    store(frontier.distances + j, distances);
    least = distances < least ? distances : least;
  }
  double nearest = __builtin_inf();
  for (size_t lane = 0; lane < kWidth; ++lane)
    nearest = least[lane] < nearest ? least[lane] : nearest;
  for (size_t j = whole; j < frontier.size; ++j) {
    const double offered = (frontier.prices[j] - gains[j]) + base;
    if (offered < frontier.distances[j]) {
      frontier.distances[j] = offered;
      frontier.sources[j] = row;
    }
    nearest = frontier.distances[j] < nearest ? frontier.distances[j] : nearest;
  }
  double rank = __builtin_inf();
  for (size_t j = 0; j < whole; j += kWidth) {
    unsigned bits = lanes_reaching<double>(broadcast(nearest), load(frontier.distances + j));
    for (; bits != 0; bits &= bits - 1) {
      const double other = frontier.ranks[j + static_cast<size_t>(__builtin_ctz(bits))];
      rank = other < rank ? other : rank;
    }
  }
  for (size_t j = whole; j < frontier.size; ++j) {
    if (frontier.distances[j] == nearest && frontier.ranks[j] < rank) rank = frontier.ranks[j];
  }
  return rank;
}

inline void sparse_step(SparseRows s, double weight, const double* current, double* other) {
  constexpr size_t kVectors = kSparseVectors / kLanes<double>;
  for (size_t i = 0; i < s.rows; ++i, other += kSparseVectors) {
    Vector<double> sums[kVectors] = {};
    for (size_t k = s.starts[i]; k < s.starts[i + 1]; ++k) {
      const double* source = current + s.columns[k] * kSparseVectors;
      for (size_t v = 0; v < kVectors; ++v)
        sums[v] += s.values[k] * load(source + v * kLanes<double>);
    }
    for (size_t v = 0; v < kVectors; ++v) {
      double* target = other + v * kLanes<double>;
      store(target, weight * sums[v] - load(target));
    }
  }
}

}  // namespace
}  // namespace similis::simd
