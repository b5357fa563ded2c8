// Sums of explicitly centred kernel entries. They are slower than the one-pass formulas, and are
// used for the pairs on which those lose their digits to cancellation.
#pragma once

#include "kernels/estimator.hpp"

namespace similis {

/// One side of a pair, after a pass in float64.
struct CentredKernel {
  const CachedMatrixPtr& input;
  const Margins& margins;
  const Centring& centring;
};

struct DirectSums {
  double xx = 0;
  double yy = 0;
  double xy = 0;
  double difference = 0;  ///< ‖A − weight · B‖²
};

/// Forms the centred entries of A and B, a tile at a time, and sums them as they are.
DirectSums direct_sums(const CentredKernel& x, const CentredKernel& y, const Kernel& kernel,
                       Estimator estimator, double weight, const Context& context);

/// All of A, up to a factor.
Matrix centred_matrix(const CentredKernel& x, const Kernel& kernel, Estimator estimator,
                      const Context& context);

/// ‖A − weight · B‖² of a linear kernel, in time linear in the rows.
double difference_from_features(const CentredKernel& x, const CentredKernel& y,
                                const Kernel& kernel, Estimator estimator, double weight,
                                const Context& context);

}  // namespace similis
