// The syntax of a name, before any family gives it a meaning:
//
//     name  = word { "-" token }
//     token = word | word "=" value
//     value = word | number | word { "+" word } | "(" name ")" | "{" placeholder "}"
#pragma once

#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "support/sizes.hpp"

namespace similis {

inline constexpr size_t kLongestName = 512;
inline constexpr size_t kDeepestNesting = 4;

/// A fault at some characters of a name.
struct NameError : std::invalid_argument {
  NameError(Range place, const std::string& message)
      : std::invalid_argument(message), place(place) {}
  Range place;
};

struct TypedToken {
  std::string key;
  std::string value;              ///< empty for a flag; the first word of a name in parentheses
  std::vector<TypedToken> inner;  ///< the tokens of that name
  Range place;

  [[nodiscard]] std::string text() const { return value.empty() ? key : key + "=" + value; }
};

struct Syntax {
  std::string head;
  Range place;
  std::vector<TypedToken> tokens;

  [[nodiscard]] std::string text() const;
};

/// A {key} that ids and names may hold in place of a token's number.
struct Placeholder {
  std::string key;
  double fallback;  ///< its value if it is left unfilled
  /// Further values at which `identify` tries the catalog's names.
  std::vector<double> further = {};
  /// Values at which the name becomes, or can be converted to, that of another family.
  std::vector<double> special = {};
};

/// Placeholders are replaced by their defaults. Throws NameError.
Syntax parse_name(std::string_view name, std::span<const Placeholder> placeholders = {});

}  // namespace similis
