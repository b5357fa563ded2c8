// Turning a map of t into one of cluster masses or of TFCE.
//
// Both come from one tree: points join in turn, and each new point is set above the clusters that
// it touches. With the highest first, the tree holds the clusters of every threshold at once.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <similis/group.hpp>

#include "algorithms/adjacency.hpp"
#include "support/context.hpp"

namespace similis::group {

/// The two factors of TFCE.
class TfceWeights {
 public:
  TfceWeights(const Settings& settings, size_t points);

  /// size^E
  [[nodiscard]] double extent(size_t size) const { return extents_[size]; }
  /// The integral of h^H from 0 to t, or its sum over the steps below t.
  [[nodiscard]] double height(double t) const;

 private:
  [[nodiscard]] double integral(double t) const;

  double power_;
  double step_;
  std::vector<double> extents_;
  std::vector<double> sums_;  ///< over the first k steps
};

/// A point above the threshold.
struct Raised {
  std::uint32_t point;
  std::uint32_t above;  ///< the position of the later point that took in its cluster; else its own
  double t;
  double statistic;
};

/// It keeps its buffers, for one thread to work on many maps.
class Enhancer {
 public:
  static constexpr size_t kBytesPerPoint = 128;

  /// Both must outlive it. Without weights, it gives cluster masses.
  Enhancer(const Adjacency& adjacency, const TfceWeights* weights);

  /// Adds a point, whose t is positive, to the next map.
  void raise(size_t point, double t) {
    pending_.push_back({static_cast<std::uint32_t>(point), 0, t, 0});
  }

  /// Ends the map, and returns its points with their statistics.
  std::span<const Raised> finish(const Context& context);

 private:
  /// A disjoint set. Only a root's `size` and `top` are current.
  struct Set {
    std::uint32_t link;
    std::uint32_t size;
    std::uint32_t top;  ///< the position of its latest point
  };

  void order(const Context& context);
  void grow_tree();
  std::uint32_t find(std::uint32_t position);

  const Adjacency& adjacency_;
  const TfceWeights* weights_;
  std::vector<std::uint32_t> positions_;  ///< of each point in `raised_`, once it has joined
  std::vector<Raised> pending_;
  std::vector<Raised> raised_;
  std::vector<Set> sets_;
  std::vector<double> heights_;
};

}  // namespace similis::group
