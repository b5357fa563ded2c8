// The part of the rsa family that rsm_norm_difference shares.
#pragma once

#include "measures/geometry/rdm_choice.hpp"
#include "measures/measure.hpp"

namespace similis {

/// The measure `rsa-compare=euclidean` for this choice of RDM.
std::unique_ptr<Measure> distance_between_rdms(const RdmChoice& choice);

}  // namespace similis
