// Guessing what a mistyped word was meant to be.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace similis {

/// "did you mean 'a' or 'b'?" for the nearest known words, or else a list of them all.
std::string suggest(std::string_view typed, const std::vector<std::string>& known);

}  // namespace similis
