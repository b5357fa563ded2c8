// The typed tokens of a name, checked against a form and completed with its defaults.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "naming/declaration.hpp"
#include "naming/grammar.hpp"

namespace similis {

class ParsedName {
 public:
  /// Throws NameError. The form must outlive this object.
  ParsedName(const Form& form, const std::vector<TypedToken>& typed, Range place);

  [[nodiscard]] const Form& form() const { return *form_; }

  [[nodiscard]] bool takes(std::string_view key) const {
    return std::ranges::find(form_->tokens, key, &Token::key) != form_->tokens.end();
  }
  /// Whether the form has the token, and it is not at its default.
  [[nodiscard]] bool sets(std::string_view key) const { return takes(key) && !is_default(key); }
  [[nodiscard]] bool sets(Token::Role role) const {
    return std::ranges::any_of(form_->tokens, [&](const Token& token) {
      return token.role == role && !is_default(token.key);
    });
  }
  [[nodiscard]] bool has(std::string_view key) const { return !value(key).text.empty(); }
  [[nodiscard]] bool is_default(std::string_view key) const {
    return word(key) == form_->tokens[index(key)].fallback;
  }
  [[nodiscard]] const std::string& word(std::string_view key) const { return value(key).text; }
  [[nodiscard]] double number(std::string_view key) const { return value(key).number; }
  [[nodiscard]] size_t integer(std::string_view key) const {
    return static_cast<size_t>(number(key));
  }

  /// Positions among the token's choices: one for a choice, a phrase or a number's word or unit,
  /// and any number for a list.
  [[nodiscard]] const std::vector<size_t>& positions(std::string_view key) const {
    return value(key).positions;
  }
  /// The enumerator that the chosen word was declared with. Throws std::bad_any_cast if it was
  /// declared with none of this type.
  template <class Enum>
  [[nodiscard]] Enum choice(std::string_view key) const {
    return std::any_cast<Enum>(
        form_->tokens[index(key)].choices[positions(key).front()].enumerator);
  }
  /// The tokens inside the parentheses of a choice.
  [[nodiscard]] const ParsedName& inner(std::string_view key) const {
    return value(key).inner.front();
  }

  void set(std::string_view key, const std::string& text);
  /// The name with one token set; it need not be valid.
  [[nodiscard]] std::string with(std::string_view key, const std::string& text) const {
    ParsedName changed = *this;
    changed.set(key, text);
    return changed.canonical();
  }
  /// The same for a token inside the parentheses of the choice `key`.
  [[nodiscard]] std::string with(std::string_view key, std::string_view inner_key,
                                 const std::string& text) const {
    ParsedName changed = *this;
    changed.values_[index(key)].inner.front().set(inner_key, text);
    return changed.canonical();
  }
  /// Back to the default, or to absent if there is none.
  void reset(std::string_view key);
  /// Throws a NameError that points at the token.
  [[noreturn]] void reject(std::string_view key, const std::string& message) const;

  [[nodiscard]] std::string canonical() const;

  /// One line for each token that has a value: its spelling and its meaning.
  [[nodiscard]] std::vector<std::string> explanations() const;

 private:
  struct Value {
    std::string text;
    double number = 0;
    std::vector<size_t> positions;
    std::vector<ParsedName> inner;
    Range place;
  };

  static Value read(const Token& token, const TypedToken& typed);
  [[nodiscard]] size_t index(std::string_view key) const;
  [[nodiscard]] const Value& value(std::string_view key) const { return values_[index(key)]; }
  [[nodiscard]] std::string spell(size_t index) const;

  const Form* form_;
  Range place_;
  std::vector<Value> values_;
};

}  // namespace similis
