// Patterns as a shell writes them.
#pragma once

#include <string_view>

namespace similis {

/// `*` is any text, `?` any character, and `[a-c]`, `[!a-c]` or `[[:digit:]]` one of a set. Slashes
/// and backslashes are ordinary characters.
bool fits_wildcards(std::string_view pattern, std::string_view text);

}  // namespace similis
