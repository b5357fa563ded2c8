// Resolves a name as typed to a family and its parsed tokens, by way of any aliases.
#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "naming/parsed_name.hpp"

namespace similis {

struct Resolution {
  size_t family;  ///< position among the declarations
  ParsedName parsed;
};

/// The name with the alias's pattern replaced, if it has that pattern.
std::optional<Syntax> apply_alias(const Alias& alias, Syntax name);

/// Throws std::invalid_argument with a message that points at the fault.
Resolution resolve_name(std::string_view name, std::span<const Declaration* const> declarations);

}  // namespace similis
