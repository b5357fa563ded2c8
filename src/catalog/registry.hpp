// Finds the measure that a name, a catalog id or a registered id stands for.
#pragma once

#include <similis/catalog.hpp>

#include "measures/table.hpp"

namespace similis {

/// Throws std::invalid_argument.
MeasurePtr resolve_measure(std::string_view name_or_id);

/// False for building blocks such as kernels, and for ids whose number means nothing.
bool is_sound_measure(const Entry& entry);

}  // namespace similis
