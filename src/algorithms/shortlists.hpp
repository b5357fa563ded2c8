// Keeping, for each of many rows, the best k of the candidates that it is offered.
#pragma once

#include <cstdint>

#include "support/context.hpp"

namespace similis {

template <class T>
struct Candidate {
  T key;
  std::uint32_t index;

  /// The higher key wins, and then the lower index.
  [[nodiscard]] bool beats(const Candidate& other) const {
    return (key > other.key) | ((key == other.key) & (index < other.index));
  }
};

/// The order of the offers does not matter.
template <class T>
class Shortlists {
 public:
  Shortlists(size_t rows, size_t size, const Context& context)
      : size_(size),
        heaps_(context.budget(), rows * size, {kLowest, UINT32_MAX}),
        floors_(context.budget(), round_up(rows, 64), kLowest) {}

  /// For each row, the key that a candidate must reach; padded for whole vectors.
  [[nodiscard]] const T* floors() const { return floors_.data(); }

  void offer(size_t row, Candidate<T> candidate) {
    Candidate<T>* heap = &heaps_[row * size_];  // with the worst on top
    if (candidate.key < floors_[row] || !candidate.beats(heap[0])) return;
    size_t hole = 0;
    for (size_t child = 1; child < size_; child = 2 * hole + 1) {
      child += heap[child].beats(heap[std::min(child + 1, size_ - 1)]) ? 1 : 0;
      if (!candidate.beats(heap[child])) break;
      heap[hole] = heap[child];
      hole = child;
    }
    heap[hole] = candidate;
    floors_[row] = heap[0].key;
  }

  /// Returns the row's candidates, best first. The row takes no offers after this.
  std::span<Candidate<T>> close(size_t row) {
    const std::span<Candidate<T>> list(&heaps_[row * size_], size_);
    std::ranges::sort(list, [](const auto& a, const auto& b) { return a.beats(b); });
    return list;
  }

  /// Empties the row's list, to take offers again.
  void reopen(size_t row) {
    std::fill_n(&heaps_[row * size_], size_, Candidate<T>{kLowest, UINT32_MAX});
    floors_[row] = kLowest;
  }

 private:
  static constexpr T kLowest = -std::numeric_limits<T>::infinity();

  size_t size_;
  Buffer<Candidate<T>> heaps_;
  Buffer<T> floors_;
};

}  // namespace similis
