#include "naming/grammar.hpp"

#include <algorithm>
#include <utility>

#include "support/text.hpp"

namespace similis {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_word_character(char c) {
  return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '.';
}

class Parser {
 public:
  Parser(std::string_view text, std::span<const Placeholder> placeholders)
      : text_(text), placeholders_(placeholders) {}

  Syntax whole() {
    Syntax syntax = name(0);
    if (at_ < text_.size()) fail("expected '-' or the end of the name");
    return syntax;
  }

 private:
  Syntax name(size_t depth) {
    if (depth > kDeepestNesting)
      fail(concat("parentheses may nest ", kDeepestNesting, " deep at most"));
    const size_t start = at_;
    Syntax syntax{word(), since(start), {}};
    while (take('-')) syntax.tokens.push_back(token(depth));
    return syntax;
  }

  TypedToken token(size_t depth) {
    const size_t start = at_;
    TypedToken token{word(), {}, {}, {}};
    if (take('=')) {
      if (take('(')) {
        Syntax inner = name(depth + 1);
        if (!take(')')) fail("expected ')'");
        token.value = std::move(inner.head);
        token.inner = std::move(inner.tokens);
      } else {
        token.value = take('{') ? placeholder() : plain_value();
      }
    }
    token.place = since(start);
    return token;
  }

  std::string placeholder() {
    const size_t start = at_;
    const std::string key = word();
    const Range place = since(start);
    if (!take('}')) fail("expected '}'");
    const auto known = std::ranges::find(placeholders_, key, &Placeholder::key);
    if (known != placeholders_.end()) return spell_number(known->fallback);
    throw NameError(place, concat("the placeholder {", key, "} has no default; write a value"));
  }

  std::string plain_value() {
    const size_t start = at_;
    const bool numeric = take('-') || is_digit(peek(0)) || peek(0) == '.';
    word();
    const bool exponent = text_[at_ - 1] == 'e' || text_[at_ - 1] == 'E';
    if (numeric && exponent && is_digit(peek(1)) && take('-')) word();
    while (take('+')) word();
    return std::string(text_.substr(start, at_ - start));
  }

  std::string word() {
    const size_t start = at_;
    while (is_word_character(peek(0))) ++at_;
    if (at_ == start) fail("expected a word or a number");
    return std::string(text_.substr(start, at_ - start));
  }

  [[nodiscard]] char peek(size_t ahead) const {
    return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\0';
  }
  bool take(char expected) {
    if (peek(0) != expected) return false;
    ++at_;
    return true;
  }
  [[nodiscard]] Range since(size_t start) const { return {start, at_ - start}; }
  [[noreturn]] void fail(const std::string& message) const { throw NameError({at_, 1}, message); }

  std::string_view text_;
  std::span<const Placeholder> placeholders_;
  size_t at_ = 0;
};

}  // namespace

std::string Syntax::text() const {
  std::string name = head;
  for (const TypedToken& token : tokens) {
    name += token.inner.empty()
                ? concat("-", token.text())
                : concat("-", token.key, "=(", Syntax{token.value, {}, token.inner}.text(), ")");
  }
  return name;
}

Syntax parse_name(std::string_view name, std::span<const Placeholder> placeholders) {
  return Parser(name, placeholders).whole();
}

}  // namespace similis
