// The heat trace of the graph that joins each row to its neighbours.
#pragma once

#include <array>

#include "representation/neighbours.hpp"

namespace similis {

inline constexpr size_t kHeatTimes = 256;

/// From 0.1 to 10, evenly on a logarithmic scale.
double heat_time(size_t index);

/// The mean of exp(−tλ) over the eigenvalues of the normalised Laplacian, at each of those times.
struct HeatTrace {
  size_t k;
  size_t probes;  ///< random vectors for an estimate; 0 for the exact value
  std::uint32_t seed;
  const Neighbours* neighbours;  ///< used only while computing

  [[nodiscard]] std::array<double, kHeatTimes> compute(const CachedMatrix& input,
                                                       const Context& outer) const;
  bool operator==(const HeatTrace& other) const {
    return k == other.k && probes == other.probes && seed == other.seed;
  }
};

}  // namespace similis
