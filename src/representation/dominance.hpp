// Finding a few rows or features that are so large that a measure sees little else.
#pragma once

#include "representation/cached_matrix.hpp"

namespace similis {

/// Rows or features that are far larger than the typical one.
struct Outliers {
  std::vector<size_t> positions;  ///< in ascending order; empty if there are none
  double variance_share = 0;
  /// Their share of the squared norm of the linear kernel, in which sizes count squared. It is
  /// estimated from a sample of the other entries.
  double kernel_share = 0;
};

struct Dominance {
  Outliers rows;
  Outliers features;  ///< among the other rows
};

/// Null for most ordinary inputs, which the column summary and a few rows suffice to clear. Any
/// other takes two passes, whose result is cached.
std::shared_ptr<const Dominance> find_dominance(const CachedMatrix& input, const Context& context);

}  // namespace similis
