// Ids and names with {key} in place of a number. {key*2} stands for twice that number.
#pragma once

#include <optional>

#include <similis/catalog.hpp>

namespace similis {

std::vector<std::string> placeholders_of(std::string_view pattern);

/// Placeholders without a value stay as they are.
std::string fill(std::string_view pattern, const Parameters& values);

/// The values, and the default of each of the pattern's other placeholders that has one.
Parameters with_defaults(std::string_view pattern, Parameters values);

/// The values that make `text` of the pattern. It may leave placeholders unfilled.
std::optional<Parameters> capture(std::string_view pattern, std::string_view text);

/// The number that follows "key=" in a name.
std::optional<double> number_after(std::string_view name, std::string_view key);

}  // namespace similis
