// Resolves a name as typed to a family and its parsed tokens, by way of any aliases.
#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "naming/parsed_name.hpp"

namespace similis {

/// All that a name may be made of.
struct Vocabulary {
  /// They must outlive it.
  explicit Vocabulary(std::vector<const Declaration*> families);

  /// Null if no token has this placeholder.
  [[nodiscard]] const Token* token_of(std::string_view placeholder) const;

  std::vector<const Declaration*> declarations;
  std::vector<Placeholder> placeholders;

 private:
  void add_placeholders(const Form& form);

  std::vector<const Token*> tokens_;  ///< one for each placeholder
};

struct Resolution {
  size_t family;  ///< position among the declarations
  ParsedName parsed;
};

/// The name with the alias's pattern replaced, if it has that pattern.
std::optional<Syntax> apply_alias(const Alias& alias, Syntax name);

/// Throws std::invalid_argument with a message that points at the fault.
Resolution resolve_name(std::string_view name, const Vocabulary& vocabulary);

}  // namespace similis
