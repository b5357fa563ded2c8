// Fills in and reads back ids and names that have {key} in place of a number. {key*2} stands for
// twice that number.
#pragma once

#include <optional>

#include <similis/catalog.hpp>

namespace similis {

std::vector<std::string> placeholders_of(std::string_view pattern);

/// Placeholders without a value stay as they are.
std::string fill(std::string_view pattern, const Parameters& values);

/// The values that make `text` of the pattern. It may leave placeholders unfilled.
std::optional<Parameters> capture(std::string_view pattern, std::string_view text);

/// The number that follows "key=" in a name.
std::optional<double> number_after(std::string_view name, std::string_view key);

}  // namespace similis
