#include "naming/placeholders.hpp"

#include "support/decimal.hpp"
#include "support/text.hpp"

namespace similis {
namespace {

struct Slot {
  std::string_view before;
  std::string_view spelling;
  std::string key;
  double factor;
};

/// Takes the first placeholder, and the text before it, off the front of the pattern.
std::optional<Slot> take_slot(std::string_view& pattern) {
  const size_t open = pattern.find('{');
  const size_t close = pattern.find('}', open);
  if (close == std::string_view::npos) return std::nullopt;
  const size_t star = std::min(close, pattern.find('*', open));
  std::string_view factor = pattern.substr(star + 1, close - star);
  Slot slot{pattern.substr(0, open), pattern.substr(open, close + 1 - open),
            std::string(pattern.substr(open + 1, star - open - 1)),
            take_decimal(factor).value_or(1)};
  pattern.remove_prefix(close + 1);
  return slot;
}

}  // namespace

std::vector<std::string> placeholders_of(std::string_view pattern) {
  std::vector<std::string> keys;
  while (const auto slot = take_slot(pattern)) keys.push_back(slot->key);
  return keys;
}

std::string fill(std::string_view pattern, const Parameters& values) {
  std::string text;
  while (const auto slot = take_slot(pattern)) {
    const auto value = values.find(slot->key);
    text += value == values.end() ? concat(slot->before, slot->spelling)
                                  : concat(slot->before, value->second * slot->factor);
  }
  return concat(text, pattern);
}

std::optional<Parameters> capture(std::string_view pattern, std::string_view text) {
  Parameters values;
  while (const auto slot = take_slot(pattern)) {
    if (!text.starts_with(slot->before)) return std::nullopt;
    text.remove_prefix(slot->before.size());
    if (text.starts_with(slot->spelling)) {
      text.remove_prefix(slot->spelling.size());
    } else if (const auto number = take_decimal(text)) {
      values[slot->key] = *number / slot->factor;
    } else {
      return std::nullopt;
    }
  }
  return pattern == text ? std::optional(values) : std::nullopt;
}

std::optional<double> number_after(std::string_view name, std::string_view key) {
  const size_t at = name.find(concat("-", key, "="));
  if (at == std::string_view::npos) return std::nullopt;
  name.remove_prefix(at + key.size() + 2);
  return take_decimal(name);
}

}  // namespace similis
