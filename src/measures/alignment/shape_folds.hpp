// Shape metrics whose whitening and rotation are fitted on some rows and scored on the others.
#pragma once

#include "measures/alignment/shape.hpp"
#include "measures/alignment/subspace.hpp"
#include "representation/split.hpp"
#include "support/cosine.hpp"

namespace similis {

/// The cosine on the test rows of each split. `width` is the common width. Throws Undefined.
std::vector<Cosine> held_out_cosines(const Cell& cell, const Subspace& x, const Subspace& y,
                                     size_t width, Origin origin, Whitening whitening,
                                     const std::vector<Split>& splits, const Context& outer);

}  // namespace similis
