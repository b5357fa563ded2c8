// The least loss over the orthogonal matrices, as far as descents from many starts find it.
#pragma once

#include <cstdint>
#include <vector>

#include "algorithms/rotation_descent.hpp"

namespace similis {

struct RotationProblem {
  RotationLoss loss;
  std::vector<Matrix> starts;  ///< good guesses; at least one
  double negligible = 0;       ///< a loss this low is 0 but for rounding, and ends the search
};

struct RandomStarts {
  size_t count;  ///< half of them have each determinant
  std::uint64_t seed;
};

struct FoundRotation {
  Matrix rotation;
  double loss = kInfinity;
  /// Where each start ended, the guesses first. One that cannot catch up with the best is stopped
  /// a little above its own minimum.
  std::vector<double> losses = {};
};

/// Runs the starts in parallel. The result does not depend on the number of threads.
FoundRotation search_rotations(const RotationProblem& problem, RandomStarts random,
                               const Context& context);

}  // namespace similis
