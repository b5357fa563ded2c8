// Reading a number, as std::from_chars does; Apple's library lacks that for doubles.
#pragma once

#include <optional>
#include <string_view>

namespace similis {

/// Takes a number such as -1.5e3 or inf off the front of `text`, whatever the locale. If none
/// stands there, or a double cannot hold it, `text` stays as it is.
std::optional<double> take_decimal(std::string_view& text);

}  // namespace similis
