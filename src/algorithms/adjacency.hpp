// The neighbours of each node of an undirected graph.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "support/sizes.hpp"

namespace similis {

class Adjacency {
 public:
  /// The ends must be below `nodes`. Loops and repeated edges are dropped.
  Adjacency(size_t nodes, std::span<const std::array<size_t, 2>> edges);

  [[nodiscard]] size_t nodes() const { return starts_.size() - 1; }
  /// In ascending order.
  [[nodiscard]] std::span<const std::uint32_t> around(size_t node) const {
    return {neighbours_.data() + starts_[node], starts_[node + 1] - starts_[node]};
  }

 private:
  std::vector<size_t> starts_;
  std::vector<std::uint32_t> neighbours_;
};

}  // namespace similis
