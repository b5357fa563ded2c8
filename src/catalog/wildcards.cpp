#include "catalog/wildcards.hpp"

#include <cstddef>
#include <cwctype>
#include <optional>
#include <string>

namespace similis {
namespace {

/// Takes all the bytes of one UTF-8 character off the front. These sort as the characters do.
std::string_view take_character(std::string_view& text) {
  std::size_t size = 1;
  while (size < text.size() && (static_cast<unsigned char>(text[size]) & 0xC0U) == 0x80U) ++size;
  const std::string_view character = text.substr(0, size);
  text.remove_prefix(character.size());
  return character;
}

/// Takes one member of a set off the front: a character, a range or a class.
bool take_set_member(std::string_view& set, std::string_view character) {
  if (const std::size_t end = set.find(":]", 2); set.starts_with("[:") && end < set.size()) {
    const auto kind = std::wctype(std::string(set.substr(2, end - 2)).c_str());
    set.remove_prefix(end + 2);
    return character.size() == 1 && std::iswctype(static_cast<unsigned char>(character[0]), kind);
  }
  const std::string_view first = take_character(set);
  if (set.size() < 2 || set[0] != '-' || set[1] == ']') return character == first;
  set.remove_prefix(1);
  const std::string_view last = take_character(set);
  return first <= character && character <= last;
}

/// Takes a set off the front, if one stands there and is closed.
std::optional<bool> take_set(std::string_view& pattern, std::string_view character) {
  if (!pattern.starts_with('[')) return std::nullopt;
  const bool negated = pattern.starts_with("[!") || pattern.starts_with("[^");
  std::string_view set = pattern.substr(negated ? 2 : 1);
  bool found = false;
  while (!set.empty()) {
    found = take_set_member(set, character) || found;  // the first may be a ]
    if (set.starts_with(']')) {
      pattern = set.substr(1);
      return found != negated;
    }
  }
  return std::nullopt;
}

bool take_one_of_each(std::string_view& pattern, std::string_view& text) {
  const std::string_view character = take_character(text);
  if (const auto in_set = take_set(pattern, character)) return *in_set;
  const std::string_view wanted = take_character(pattern);
  return wanted == "?" || wanted == character;
}

}  // namespace

bool fits_wildcards(std::string_view pattern, std::string_view text) {
  // After a mismatch only the last star need take more.
  std::optional<std::string_view> after_star;
  std::string_view not_taken;
  while (!text.empty()) {
    if (pattern.starts_with('*')) {
      pattern.remove_prefix(1);
      after_star = pattern;
      not_taken = text;
    } else if (!take_one_of_each(pattern, text)) {
      if (!after_star) return false;
      take_character(not_taken);
      pattern = *after_star;
      text = not_taken;
    }
  }
  return pattern.find_first_not_of('*') == std::string_view::npos;
}

}  // namespace similis
