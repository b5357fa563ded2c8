// Least squares for the weights of a few RDMs.
#pragma once

#include "linalg/matrix.hpp"

namespace similis::rdm {

/// J θ = g, with the basis at unit norm, so that J is well scaled.
struct NormalEquations {
  Matrix products;
  std::vector<double> targets;

  /// Throws Undefined if the basis is linearly dependent.
  [[nodiscard]] std::vector<double> solve(bool nonnegative, const Context& context) const;

  /// Adds a ridge too small to move the fit, which picks one of the best sets of weights.
  void make_definite();
};

}  // namespace similis::rdm
