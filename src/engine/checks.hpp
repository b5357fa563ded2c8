// Refusing invalid input before any work starts. Each check throws std::invalid_argument.
#pragma once

#include "engine/engine.hpp"

namespace similis {

/// Checks that the measure accepts every input as it is given: features, a kernel or an RDM,
/// and with the design that it needs.
void check_kinds(const Layout& layout, const NamedMeasure& named);

/// Checks each input's entries, and that `Options::groups` has a label for each sample.
void check_entries(const Layout& layout, const Context& context);

/// Checks `Options::controls` as it does inputs, and that some measure reads them.
void check_controls(const Layout& layout, const Measures& measures, const Context& context);

/// Checks that paired inputs have equally many samples. `inputs` are the layout's, after `prep`.
void check_rows(const std::vector<CachedMatrixPtr>& inputs, const NamedMeasure& named,
                const Layout& layout);

}  // namespace similis
