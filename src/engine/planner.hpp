// Whether a grid fits into memory, decided from its shapes before any work.
#pragma once

#include "engine/engine.hpp"

namespace similis {

/// Whether its value follows from the centred products of the columns alone.
bool needs_only_covariance(const NamedMeasure& named);

/// The measures, where one that would not fit is replaced by a form that streams its rows. Throws
/// MemoryLimitError if one has no such form.
Measures fit_to_memory(Measures measures, const Layout& layout, const Context& context);

}  // namespace similis
