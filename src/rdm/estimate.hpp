// The two ways to estimate an RDM, as steps of a larger call. They throw Undefined.
#pragma once

#include "rdm/observations.hpp"

namespace similis::rdm {

/// As `estimate`.
Estimate estimate_from_means(const MatrixView& measurements, const Estimator& estimator,
                             const Design& design, const EstimationSettings& settings,
                             const Context& context);

/// As `estimate_unbalanced`.
Estimate estimate_from_pairs(const MatrixView& measurements, const Estimator& estimator,
                             const Design& design, const EstimationSettings& settings,
                             const Context& context);

}  // namespace similis::rdm
