// Runs a grid of inputs × inputs × measures.
#pragma once

#include "engine/layout.hpp"
#include "measures/table.hpp"

namespace similis {

using Measures = std::vector<MeasurePtr>;

/// The measures of these names, each once. "all" becomes every family that is meant for these
/// inputs and controls.
Measures find_measures(const std::vector<std::string>& names,
                       const std::vector<CachedMatrixPtr>& inputs,
                       std::span<const Layer> controls = {});

/// About how many multiplications a grid takes; infinity if a measure searches.
double rough_operations(const Layout& layout, const Measures& measures);

/// Throws std::invalid_argument for an input that some measure cannot take. Returns the measures as
/// `fit_to_memory` makes them.
Measures check_inputs(const Layout& layout, const Measures& measures, const Context& context);

/// Scores every pair under every measure. The inputs must have passed `check_inputs`. Remarks are
/// given as `Scores::causes` alone.
Scores score_grid(const Layout& layout, const Measures& measures, const Context& context);

/// The same for measures that have been fitted to this layout already.
Scores score_fitted(const Layout& layout, const Measures& measures, const Context& context,
                    std::vector<Detail>* details);

}  // namespace similis
