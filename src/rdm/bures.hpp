// The Bures similarity and distance between the kernels of two complete RDMs.
#pragma once

#include <span>

#include "linalg/matrix.hpp"

namespace similis::rdm {

/// B with BᵀB = −½HDH, less the negative eigenvalues that a non-Euclidean RDM has.
struct KernelRoot {
  KernelRoot(std::span<const double> entries, const Context& context);

  Matrix root;
  double trace = 0;
};

/// The three numbers from which the similarity and the distance both follow.
struct BuresTerms {
  double fidelity;
  double x_trace;
  double y_trace;

  /// NaN if a trace is 0.
  [[nodiscard]] double similarity() const;
  /// The squared distance after each RDM is multiplied by its unit.
  [[nodiscard]] double squared_distance(double x_unit, double y_unit) const;
};

BuresTerms bures_terms(const KernelRoot& x, const KernelRoot& y, const Context& context);

}  // namespace similis::rdm
