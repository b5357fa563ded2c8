// From a name as typed to a family and its settings.
#pragma once

#include <span>
#include <string_view>

#include "naming/settings.hpp"

namespace similis {

struct Resolution {
  size_t family;  ///< position among the declarations
  Settings settings;
};

/// Throws std::invalid_argument with a message that points at the fault.
Resolution resolve_name(std::string_view name, std::span<const Declaration* const> declarations);

}  // namespace similis
