#include "naming/declaration.hpp"

#include <array>

#include "support/text.hpp"

namespace similis {

Form::Form(std::string word, std::string meaning) : Form(std::move(word), std::move(meaning), {}) {}

Form::Form(std::string word, std::string meaning, std::vector<Token> tokens,
           void (*normalise)(Settings&))
    : word(std::move(word)),
      meaning(std::move(meaning)),
      tokens(std::move(tokens)),
      normalise(normalise) {}

Token Token::flag(std::string key, std::string meaning) {
  return {Type::flag, std::move(key), std::move(meaning)};
}

Token Token::number(std::string key, std::string meaning) {
  return {Type::number, std::move(key), std::move(meaning)};
}

Token Token::integer(std::string key, std::string meaning) {
  return {Type::integer, std::move(key), std::move(meaning)};
}

Token Token::choice(std::string key, std::vector<Form> choices) {
  std::string first = choices.front().word;
  return {Type::choice, std::move(key), {}, std::move(choices), std::move(first)};
}

Token Token::list(std::string key, std::vector<Form> choices) {
  return {Type::list, std::move(key), {}, std::move(choices)};
}

Token Token::phrase(std::string key, std::vector<Form> choices) {
  Token token = choice(std::move(key), std::move(choices));
  token.type = Type::phrase;
  return token;
}

Token Token::at_least(double bound) && {
  least = bound;
  return std::move(*this);
}

Token Token::above(double bound) && {
  excludes_least = true;
  return std::move(*this).at_least(bound);
}

Token Token::by_default(std::string value) && {
  fallback = std::move(value);
  return std::move(*this);
}

Token Token::always_written() && {
  is_always_written = true;
  return std::move(*this);
}

std::string Token::domain() const {
  const std::string kind = type == Type::integer ? "an integer" : "a number";
  return least == -kInfinity ? kind : concat(kind, excludes_least ? " > " : " ≥ ", least);
}

std::vector<std::string> invariance_names(unsigned invariances) {
  constexpr std::array kNames = {"translation", "rotation", "scale", "column order",
                                 "column scales"};
  std::vector<std::string> names;
  for (size_t bit = 0; bit < kNames.size(); ++bit) {
    if (((invariances >> bit) & 1U) != 0) names.emplace_back(kNames.at(bit));
  }
  return names;
}

}  // namespace similis
