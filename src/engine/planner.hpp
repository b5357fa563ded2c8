// Decides from the shapes alone, before any work, whether a grid fits into memory and how.
#pragma once

#include "engine/engine.hpp"

namespace similis {

/// If the measure can be scored on stand-ins, the origin that they need.
std::optional<Origin> stand_in_origin(const Measure& measure);

/// The measures, where one that would not fit is replaced by a form that streams its rows. Throws
/// MemoryLimitError if one has no such form.
Measures fit_to_memory(Measures measures, const Layout& layout, const Context& context);

}  // namespace similis
