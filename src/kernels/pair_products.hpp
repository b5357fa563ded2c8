// The dot products of many pairs among a few vectors, which together fit into the cache.
#pragma once

#include <map>

#include "representation/grid.hpp"
#include "simd/dispatch.hpp"

namespace similis {

class PairProducts {
 public:
  PairProducts(const std::vector<Pair>& pairs, size_t vectors) : vectors_(vectors) {
    std::map<std::pair<size_t, size_t>, std::vector<size_t>> squares;
    for (size_t k = 0; k < pairs.size(); ++k)
      squares[{pairs[k].x / 4, pairs[k].y / 4}].push_back(k);
    positions_.resize(pairs.size());
    // Sixteen products at once load as much as four single ones.
    for (const auto& [corner, members] : squares) {
      if (members.size() <= 4) continue;
      for (const size_t k : members)
        positions_[k] = 16 * blocks_.size() + 4 * (pairs[k].x % 4) + pairs[k].y % 4;
      blocks_.push_back({4 * corner.first, 4 * corner.second});
    }
    for (const auto& [corner, members] : squares) {
      if (members.size() > 4) continue;
      for (const size_t k : members) {
        positions_[k] = size();
        singles_.push_back(pairs[k]);
      }
    }
  }

  /// How many sums `compute` writes, and where it puts a pair's.
  [[nodiscard]] size_t size() const { return 16 * blocks_.size() + singles_.size(); }
  [[nodiscard]] size_t position(size_t pair) const { return positions_[pair]; }

  /// The vectors have `length` entries and lie `stride` apart.
  template <class T>
  void compute(const T* vectors, size_t length, size_t stride, double* sums) const {
    constexpr size_t kChunk = 4096;  // of every vector: all the pairs find it in the L2 cache
    const auto& loops = simd::typed<T>();
    std::fill_n(sums, size(), 0.0);
    for (size_t begin = 0; begin < length; begin += kChunk) {
      const size_t count = std::min(kChunk, length - begin);
      const auto at = [&](size_t i) {
        return vectors + std::min(i, vectors_ - 1) * stride + begin;
      };
      double* sum = sums;
      for (const auto [x, y] : blocks_) {
        const std::array left = {at(x), at(x + 1), at(x + 2), at(x + 3)};
        const std::array right = {at(y), at(y + 1), at(y + 2), at(y + 3)};
        loops.dots_4x4(left.data(), right.data(), count, sum);
        sum += 16;
      }
      for (const auto [x, y] : singles_) *sum++ += loops.dot(at(x), at(y), count);
    }
  }

 private:
  size_t vectors_;
  std::vector<Pair> blocks_;
  std::vector<Pair> singles_;
  std::vector<size_t> positions_;
};

}  // namespace similis
