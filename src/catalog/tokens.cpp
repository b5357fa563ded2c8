#include <utility>

#include <similis/tokens.hpp>

#include "catalog/registry.hpp"
#include "measures/splitting.hpp"
#include "support/text.hpp"

namespace similis {
namespace {

void add_token_values(const ParsedName& parsed, const std::string& prefix,
                      std::vector<TokenValue>& values) {
  for (const Token& token : parsed.form().tokens) {
    const std::string& key = token.key;
    if (!parsed.has(key)) continue;
    std::vector<std::string> words;
    for (const size_t position : parsed.positions(key))
      words.push_back(token.choices[position].word);
    values.push_back({prefix + key, parsed.word(key), parsed.number(key), std::move(words),
                      parsed.is_default(key)});
    if (token.type == Token::Type::choice)
      add_token_values(parsed.inner(key), concat(prefix, key, "."), values);
  }
}

}  // namespace

std::vector<TokenValue> tokens_of(std::string_view name) {
  std::vector<TokenValue> values;
  add_token_values(resolve_measure(name)->parsed, "", values);
  return values;
}

std::vector<std::vector<size_t>> tested_rows(std::string_view name, size_t rows) {
  const MeasurePtr named = resolve_measure(name);
  if (!named->parsed.takes("cv")) refuse(named->name, " does not split its rows");
  const Options options;
  Call call(options);
  std::vector<std::vector<size_t>> tested;
  try {
    for (Split& split : Splitting(named->parsed).cut(rows, Context(call)))
      tested.push_back(std::move(split.test));
  } catch (const Undefined&) {
    return {};
  }
  return tested;
}

}  // namespace similis
