// Guessing what a mistyped word was meant to be.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "support/text.hpp"

namespace similis {

std::vector<std::string> nearest_words(std::string_view typed,
                                       const std::vector<std::string>& known, std::size_t count);

/// "did you mean 'a' or 'b'?" for the nearest known words, or else a list of them all.
std::string suggest(std::string_view typed, const std::vector<std::string>& known);

/// The entry of a table whose `name` is the one typed. Refuses any other as no such `what`.
template <class Table>
const auto& find_named(const Table& table, std::string_view typed, const char* what) {
  std::vector<std::string> known;
  for (const auto& entry : table) {
    if (known.emplace_back(entry.name) == typed) return entry;
  }
  refuse("there is no ", what, " '", typed, "'; ", suggest(typed, known));
}

}  // namespace similis
