// Minimum spanning trees, as lists of edges.
#pragma once

#include <cstdint>
#include <numeric>
#include <span>
#include <tuple>
#include <vector>

#include "support/sizes.hpp"

namespace similis {

struct TreeEdge {
  double length;
  std::uint32_t first;
  std::uint32_t second;

  /// The ends settle a tie, so that the order in which edges are met decides nothing.
  bool operator<(const TreeEdge& other) const {
    return std::tie(length, first, second) < std::tie(other.length, other.first, other.second);
  }
};

/// A forest over some points, which grows an edge at a time.
class Forest {
 public:
  explicit Forest(size_t points) : parents_(points) {
    std::iota(parents_.begin(), parents_.end(), 0);
    edges_.reserve(points);
  }

  /// The point that stands for all those of its tree.
  std::uint32_t root(std::uint32_t point) {
    while (parents_[point] != point) point = parents_[point] = parents_[parents_[point]];
    return point;
  }

  /// Adds the edge, unless its ends are already in one tree.
  void offer(const TreeEdge& edge) {
    const std::uint32_t first = root(edge.first);
    const std::uint32_t second = root(edge.second);
    if (first == second) return;
    parents_[std::max(first, second)] = std::min(first, second);
    edges_.push_back(edge);
  }

  [[nodiscard]] bool is_one_tree() const { return edges_.size() + 1 >= parents_.size(); }
  [[nodiscard]] std::span<const TreeEdge> edges() const { return edges_; }

 private:
  std::vector<std::uint32_t> parents_;
  std::vector<TreeEdge> edges_;
};

}  // namespace similis
