// Refusing invalid input before any work starts. Each check throws std::invalid_argument.
#pragma once

#include "engine/layout.hpp"
#include "measures/table.hpp"

namespace similis {

void check_kinds(const Layout& layout, const NamedMeasure& named);

/// Also that `Options::groups` has a label for each row.
void check_entries(const Layout& layout, const Context& context);

/// `grid` holds the layout's inputs after `prep`.
void check_rows(const Grid& grid, const NamedMeasure& named, const Layout& layout);

}  // namespace similis
