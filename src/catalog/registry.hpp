// From any name or id to the measure that it stands for.
#pragma once

#include <similis/catalog.hpp>

#include "measures/table.hpp"

namespace similis {

/// Throws std::invalid_argument.
MeasurePtr resolve_measure(std::string_view name_or_id);

/// Whether it is the id of a measure, and no building block or meaningless id.
bool is_sound_measure(const Entry& entry);

}  // namespace similis
