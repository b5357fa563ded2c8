#include "naming/declaration.hpp"

#include <array>

#include "support/text.hpp"

namespace similis {

Form::Form(std::string word, std::string meaning) : Form(std::move(word), std::move(meaning), {}) {}

Form::Form(std::string word, std::string meaning, std::vector<Token> tokens,
           void (*normalise)(ParsedName&))
    : word(std::move(word)),
      meaning(std::move(meaning)),
      tokens(std::move(tokens)),
      normalise(normalise) {}

Form::Form(Enumerator stands_for, Form form) : Form(std::move(form)) {
  enumerator = std::move(stands_for.value);
}

Form::Form(Enumerator stands_for, std::string word, std::string meaning)
    : Form(std::move(stands_for), Form(std::move(word), std::move(meaning))) {}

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

Token Token::at_most(double bound) && {
  most = bound;
  return std::move(*this);
}

Token Token::below(double bound) && {
  excludes_most = true;
  return std::move(*this).at_most(bound);
}

Token Token::or_one_of(std::vector<Form> words) && {
  choices = std::move(words);
  return std::move(*this);
}

Token Token::by_default(std::string value) && {
  fallback = std::move(value);
  return std::move(*this);
}

Token Token::always_written() && {
  is_always_written = true;
  return std::move(*this);
}

Token Token::with_role(Role its_role) && {
  role = its_role;
  return std::move(*this);
}

Token Token::with_placeholder(Placeholder its_placeholder) && {
  placeholder = std::move(its_placeholder);
  return std::move(*this);
}

Token Token::searched_at(std::vector<double> values) && {
  search_values = std::move(values);
  return std::move(*this);
}

Token Token::never_searched() && {
  is_searched = false;
  return std::move(*this);
}

std::string Token::domain() const {
  std::string text = type == Type::integer ? "an integer" : "a number";
  if (least > -kInfinity) text += concat(excludes_least ? " > " : " ≥ ", least);
  if (most < kInfinity) text += concat(excludes_most ? " and < " : " and ≤ ", most);
  return text;
}

bool Token::takes_bare_number() const {
  return is_numeric() && std::ranges::none_of(choices, [](const Form& choice) {
           return choice.word.starts_with(kAnyNumber);
         });
}

std::vector<Token> join_tokens(std::initializer_list<std::vector<Token>> lists) {
  std::vector<Token> all;
  for (const std::vector<Token>& list : lists) all.insert(all.end(), list.begin(), list.end());
  return all;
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
