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

/// What both measures are made of.
struct BuresTerms {
  double fidelity;
  double x_trace;
  double y_trace;

  /// NaN if a trace is 0.
  [[nodiscard]] double similarity() const;
  /// Of the RDMs times these units.
  [[nodiscard]] double squared_distance(double x_unit, double y_unit) const;
};

BuresTerms bures_terms(const KernelRoot& x, const KernelRoot& y, const Context& context);

}  // namespace similis::rdm
