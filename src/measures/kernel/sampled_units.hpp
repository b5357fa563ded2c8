// Linear CKA of two populations of units, estimated from a sample of each (Chun et al., 2025).
#pragma once

#include "measures/measure.hpp"

namespace similis {

/// The measure `cka-hsic=chun`. With `same_units`, both inputs hold the same sample.
std::unique_ptr<Measure> cka_of_sampled_units(bool same_units);

}  // namespace similis
