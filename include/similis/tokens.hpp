// A name as the core reads it, for code that computes the same measure in another library.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace similis {

/// A token that has a value, whether typed or by default.
struct TokenValue {
  std::string key;   ///< "kernel.sigma" for sigma inside the parentheses of kernel
  std::string text;  ///< the value as the canonical name spells it; a flag's own key
  double number = 0;
  std::vector<std::string> words;  ///< a choice, the steps of a list, or a unit such as "…folds"
  bool is_default = false;
};

/// Throws std::invalid_argument for a wrong name. A registered function has no tokens.
std::vector<TokenValue> tokens_of(std::string_view name);

/// The rows that each split of a name with `cv=` tests. Empty if there are too few rows.
std::vector<std::vector<std::size_t>> tested_rows(std::string_view name, std::size_t rows);

}  // namespace similis
