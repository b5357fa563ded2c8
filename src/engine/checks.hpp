// Refusing invalid input before any work starts. Each check throws std::invalid_argument.
#pragma once

#include "engine/layout.hpp"
#include "measures/table.hpp"

namespace similis {

/// Checks that the measure accepts every input as it is given: features, a kernel or an RDM.
void check_kinds(const Layout& layout, const NamedMeasure& named);

/// Checks each input's entries, and that `Options::groups` has a label for each row.
void check_entries(const Layout& layout, const Context& context);

/// Checks that paired inputs have equally many rows. `inputs` are the layout's, after `prep`.
void check_rows(const std::vector<CachedMatrixPtr>& inputs, const NamedMeasure& named,
                const Layout& layout);

}  // namespace similis
