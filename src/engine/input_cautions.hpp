// The cautions that an input earns, whatever it is compared with.
#pragma once

#include "engine/causes.hpp"
#include "engine/engine.hpp"

namespace similis {

/// That a few rows or features decide its scores, or that it looks like an RDM and is not given as
/// one. Adds them for each defined score of the measures `members`, which see the layout's inputs
/// as `prepared`.
void caution_of_inputs(const std::vector<CachedMatrixPtr>& prepared, const Layout& layout,
                       const Measures& measures, const std::vector<size_t>& members,
                       const Scores& scores, CauseTable& causes, const Context& context);

}  // namespace similis
