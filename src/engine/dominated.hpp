// The caution that a few rows or features of an input decide its scores.
#pragma once

#include "engine/causes.hpp"
#include "engine/engine.hpp"

namespace similis {

/// Adds it for each defined score of the measures `members`, which see the layout's inputs as
/// `prepared`.
void caution_of_dominance(const std::vector<CachedMatrixPtr>& prepared, const Layout& layout,
                          const Measures& measures, const std::vector<size_t>& members,
                          const Scores& scores, CauseTable& causes, const Context& context);

}  // namespace similis
