#include "naming/parsed_name.hpp"

#include <cmath>

#include "naming/suggestions.hpp"
#include "support/decimal.hpp"
#include "support/text.hpp"

namespace similis {
namespace {

using Type = Token::Type;
using Words = std::vector<std::string>;

constexpr double kLargestInteger = 4294967295;

Words split(const std::string& text, char separator) {
  Words parts(1);
  for (const char c : text) {
    if (c == separator) {
      parts.emplace_back();
    } else {
      parts.back() += c;
    }
  }
  return parts;
}

bool contains(const Words& words, const std::string& word) {
  return std::find(words.begin(), words.end(), word) != words.end();
}

/// What a user may type to set the token: its key, or the pieces of its phrases.
Words spellings(const Token& token) {
  if (token.type != Type::phrase) return {token.key};
  Words pieces;
  for (const Form& choice : token.choices) {
    for (const std::string& piece : split(choice.word, '-')) {
      if (!contains(pieces, piece)) pieces.push_back(piece);
    }
  }
  return pieces;
}

[[noreturn]] void reject_unknown(const Form& form, const TypedToken& typed) {
  const std::string unknown = concat(form.word, " has no token '", typed.text(), "'; ");
  Words known;
  for (const Token& token : form.tokens) {
    for (const std::string& spelling : spellings(token)) {
      const bool takes_value = token.type != Type::flag && token.type != Type::phrase;
      known.push_back(takes_value ? concat(spelling, "=", typed.value.empty() ? "…" : typed.value)
                                  : spelling);
    }
    for (const Form& choice : token.choices) {
      if (choice.word == typed.text() && token.type != Type::phrase) {
        throw NameError(typed.place, concat(unknown, "write ", token.key, "=", choice.word));
      }
      for (const Token& inner : choice.tokens) {
        if (inner.key != typed.key) continue;
        throw NameError(typed.place, concat(unknown, "it belongs in parentheses, as in ", token.key,
                                            "=(", choice.word, "-", typed.text(), ")"));
      }
    }
  }
  throw NameError(typed.place, unknown + suggest(typed.text(), known));
}

/// The first choice that contains all of the typed pieces.
TypedToken assemble_phrase(const Token& token, const std::vector<const TypedToken*>& typed) {
  for (const Form& choice : token.choices) {
    const Words pieces = split(choice.word, '-');
    const auto is_piece = [&](const TypedToken* part) { return contains(pieces, part->text()); };
    if (typed.size() <= pieces.size() && std::all_of(typed.begin(), typed.end(), is_piece)) {
      return {token.key, choice.word, {}, typed.back()->place};
    }
  }
  throw NameError(typed.back()->place,
                  concat("'", typed.back()->text(), "' cannot follow '", typed.front()->text(),
                         "': a name has one ", token.key));
}

[[noreturn]] void reject_number(const Token& token, const TypedToken& typed) {
  Words allowed;
  for (const Form& choice : token.choices) allowed.push_back(choice.word);
  if (token.takes_bare_number()) allowed.push_back(token.domain());
  throw NameError(typed.place, concat(token.key, " must be ", join(allowed, " or "),
                                      token.takes_bare_number() ? "" : ", with " + token.domain(),
                                      ", not '", typed.value, "'"));
}

double read_number(const Token& token, const TypedToken& typed, std::string_view unit) {
  std::string_view rest = typed.value;
  const double number = take_decimal(rest).value_or(kNaN);
  const bool in_range = (token.excludes_least ? number > token.least : number >= token.least) &&
                        (token.excludes_most ? number < token.most : number <= token.most);
  if (rest != unit || !std::isfinite(number) || !in_range ||
      (token.type == Type::integer && number != std::trunc(number))) {
    reject_number(token, typed);
  }
  if (token.type == Type::integer && number > kLargestInteger) {
    throw NameError(typed.place, concat(token.key, " may be at most ", kLargestInteger));
  }
  return number + 0.0;  // −0 is 0
}

size_t position_of(const Token& token, const std::string& word, Range place) {
  Words known;
  for (const Form& choice : token.choices) {
    if (choice.word == word) return known.size();
    known.push_back(choice.word);
  }
  throw NameError(place, concat(token.key, " cannot be '", word, "'; ", suggest(word, known)));
}

}  // namespace

ParsedName::ParsedName(const Form& form, const std::vector<TypedToken>& typed, Range place)
    : form_(&form), place_(place), values_(form.tokens.size()) {
  std::vector<std::vector<const TypedToken*>> given(form.tokens.size());
  for (const TypedToken& one : typed) {
    const auto token = std::find_if(form.tokens.begin(), form.tokens.end(), [&](const Token& t) {
      return t.type == Type::phrase ? one.inner.empty() && contains(spellings(t), one.text())
                                    : t.key == one.key;
    });
    if (token == form.tokens.end()) reject_unknown(form, one);
    given[static_cast<size_t>(token - form.tokens.begin())].push_back(&one);
  }
  for (size_t i = 0; i < given.size(); ++i) {
    const Token& token = form.tokens[i];
    if (given[i].empty()) {
      reset(token.key);
    } else if (token.type == Type::phrase) {
      values_[i] = read(token, assemble_phrase(token, given[i]));
    } else if (given[i].size() == 1) {
      values_[i] = read(token, *given[i].front());
    } else {
      throw NameError(given[i].back()->place, concat("'", token.key, "' is given twice"));
    }
  }
  if (form.normalise != nullptr) form.normalise(*this);
}

ParsedName::Value ParsedName::read(const Token& token, const TypedToken& typed) {
  if ((token.type == Type::flag) != typed.value.empty()) {
    throw NameError(
        typed.place,
        concat("'", token.key, token.type == Type::flag ? "' takes no value" : "' needs a value"));
  }
  if (token.type != Type::choice && !typed.inner.empty()) {
    throw NameError(typed.place, concat("'", token.key, "' takes no tokens of its own"));
  }
  Value value{typed.value, 0, {}, {}, typed.place};
  if (token.type == Type::flag) {
    value.text = token.key;
  } else if (token.is_numeric()) {
    std::string_view unit;
    for (size_t i = 0; i < token.choices.size(); ++i) {
      const std::string_view word = token.choices[i].word;
      if (word == typed.value) return {typed.value, 0, {i}, {}, typed.place};
      if (word.starts_with(kAnyNumber) && typed.value.ends_with(word.substr(kAnyNumber.size()))) {
        unit = word.substr(kAnyNumber.size());
        value.positions = {i};
      }
    }
    if (unit.empty() && !token.takes_bare_number()) reject_number(token, typed);
    value.number = read_number(token, typed, unit);
    value.text = concat(spell_number(value.number), unit);
  } else {
    for (const auto& word :
         token.type == Type::list ? split(typed.value, '+') : Words{typed.value}) {
      value.positions.push_back(position_of(token, word, typed.place));
    }
    value.inner.emplace_back(token.choices[value.positions.front()], typed.inner, typed.place);
  }
  return value;
}

size_t ParsedName::index(std::string_view key) const {
  for (size_t i = 0; i < form_->tokens.size(); ++i) {
    if (form_->tokens[i].key == key) return i;
  }
  throw std::logic_error(concat(form_->word, " declares no token ", key));
}

void ParsedName::set(std::string_view key, const std::string& text) {
  const Token& token = form_->tokens[index(key)];
  values_[index(key)] = read(token, {token.key, text, {}, place_});
}

void ParsedName::reset(std::string_view key) {
  const std::string& fallback = form_->tokens[index(key)].fallback;
  values_[index(key)] = {};
  if (!fallback.empty()) set(key, fallback);
}

void ParsedName::reject(std::string_view key, const std::string& message) const {
  throw NameError(has(key) ? value(key).place : place_, message);
}

std::string ParsedName::spell(size_t index) const {
  const Token& token = form_->tokens[index];
  const Value& value = values_[index];
  if (token.type == Type::flag || token.type == Type::phrase) return value.text;
  const std::string text =
      token.type == Type::choice ? value.inner.front().canonical() : value.text;
  return text == value.text ? concat(token.key, "=", text) : concat(token.key, "=(", text, ")");
}

std::string ParsedName::canonical() const {
  std::string name = form_->word;
  for (size_t i = 0; i < values_.size(); ++i) {
    const Token& token = form_->tokens[i];
    if (values_[i].text.empty()) continue;
    const std::string text = spell(i);
    const bool is_default = values_[i].text == token.fallback && !text.ends_with(')');
    if (token.is_always_written || !is_default) name += "-" + text;
  }
  return name;
}

std::vector<std::string> ParsedName::explanations() const {
  Words lines;
  for (size_t i = 0; i < values_.size(); ++i) {
    const Token& token = form_->tokens[i];
    const Value& value = values_[i];
    if (value.text.empty() || (value.text == token.fallback && !token.is_always_written)) continue;
    Words meanings;
    for (const size_t position : value.positions)
      meanings.push_back(token.choices[position].meaning);
    lines.push_back(
        concat(spell(i), ": ", meanings.empty() ? token.meaning : join(meanings, ", then ")));
    for (const ParsedName& inner : value.inner) {
      for (std::string& line : inner.explanations()) lines.push_back(std::move(line));
    }
  }
  return lines;
}

}  // namespace similis
