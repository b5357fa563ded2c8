// Values for the placeholders of an id, from what the families' tokens declare about them.
#pragma once

#include "measures/table.hpp"
#include "naming/placeholders.hpp"

namespace similis {

/// The declarations of the pattern's placeholders. One that no token declares is left out.
std::vector<Placeholder> declared_placeholders(std::string_view pattern);

/// The values, and the default of each of the pattern's other placeholders that has one.
Parameters with_defaults(std::string_view pattern, Parameters values);

/// The numbers that a name holds for the pattern's placeholders.
Parameters parameters_in(std::string_view name, std::string_view pattern);

/// The values with their defaults, and then again with each special value of a placeholder.
std::vector<Parameters> with_special_values(std::string_view pattern, const Parameters& values);

}  // namespace similis
