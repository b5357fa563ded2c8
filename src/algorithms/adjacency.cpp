#include "algorithms/adjacency.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

#include "support/text.hpp"

namespace similis {

Adjacency::Adjacency(size_t nodes, std::span<const std::array<size_t, 2>> edges) {
  constexpr size_t kMostNodes = std::numeric_limits<std::uint32_t>::max() - 1;
  if (nodes > kMostNodes) refuse("a graph may have ", kMostNodes, " points, not ", nodes);
  std::vector<size_t> begins(nodes + 1);
  for (const auto& [a, b] : edges) {
    ++begins[a];
    ++begins[b];
  }
  std::partial_sum(begins.begin(), begins.end(), begins.begin());
  std::vector<std::uint32_t> listed(2 * edges.size());
  for (const auto& [a, b] : edges) {
    listed[--begins[a]] = static_cast<std::uint32_t>(b);
    listed[--begins[b]] = static_cast<std::uint32_t>(a);
  }
  starts_.push_back(0);
  for (size_t node = 0; node < nodes; ++node) {
    const std::span own(listed.data() + begins[node], begins[node + 1] - begins[node]);
    std::ranges::sort(own);
    for (size_t k = 0; k < own.size(); ++k) {
      if (own[k] != node && (k == 0 || own[k] != own[k - 1])) neighbours_.push_back(own[k]);
    }
    starts_.push_back(neighbours_.size());
  }
}

}  // namespace similis
