#include "catalog/parameters.hpp"

namespace similis {

std::vector<Placeholder> declared_placeholders(std::string_view pattern) {
  const std::vector<Placeholder>& all = vocabulary().placeholders;
  std::vector<Placeholder> found;
  for (const std::string& key : placeholders_of(pattern)) {
    const auto declared = std::ranges::find(all, key, &Placeholder::key);
    if (declared != all.end()) found.push_back(*declared);
  }
  return found;
}

Parameters with_defaults(std::string_view pattern, Parameters values) {
  for (const Placeholder& placeholder : declared_placeholders(pattern))
    values.emplace(placeholder.key, placeholder.fallback);
  return values;
}

Parameters parameters_in(std::string_view name, std::string_view pattern) {
  Parameters values;
  for (const std::string& key : placeholders_of(pattern)) {
    const Token* token = vocabulary().token_of(key);
    if (const auto number = number_after(name, token != nullptr ? token->key : key))
      values[key] = *number;
  }
  return values;
}

std::vector<Parameters> with_special_values(std::string_view pattern, const Parameters& values) {
  const Parameters usual = with_defaults(pattern, values);
  std::vector<Parameters> all = {usual};
  for (const Placeholder& placeholder : declared_placeholders(pattern)) {
    for (const double value : placeholder.special) all.emplace_back(usual)[placeholder.key] = value;
  }
  return all;
}

}  // namespace similis
