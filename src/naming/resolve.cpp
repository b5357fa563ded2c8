#include "naming/resolve.hpp"

#include "naming/suggestions.hpp"
#include "support/text.hpp"

namespace similis {
namespace {

using Declarations = std::span<const Declaration* const>;

/// The longest pattern wins. Its replacement may be an alias in turn.
Syntax expand_aliases(const Syntax& name, Declarations declarations) {
  std::optional<Syntax> expanded;
  size_t longest = 0;
  for (const Declaration* declaration : declarations) {
    for (const Alias& alias : declaration->aliases) {
      if (alias.pattern.size() <= longest || !alias.pattern.starts_with(name.head)) continue;
      if (auto result = apply_alias(alias, name)) {
        expanded = std::move(result);
        longest = alias.pattern.size();
      }
    }
  }
  return expanded ? expand_aliases(*expanded, declarations) : name;
}

Resolution resolve_family(const Syntax& name, Declarations declarations) {
  std::vector<std::string> known;
  for (size_t i = 0; i < declarations.size(); ++i) {
    const Form& form = declarations[i]->form;
    if (form.word == name.head) return {i, ParsedName(form, name.tokens, name.place)};
    known.push_back(form.word);
    for (const Alias& alias : declarations[i]->aliases) {
      if (alias.pattern != form.word) known.push_back(alias.pattern);
    }
  }
  throw NameError(name.place,
                  concat("there is no measure '", name.head, "'; ", suggest(name.head, known)));
}

Resolution resolve_or_point(std::string_view text, const Vocabulary& vocabulary) {
  const Declarations declarations = vocabulary.declarations;
  Resolution resolution = resolve_family(
      expand_aliases(parse_name(text, vocabulary.placeholders), declarations), declarations);
  for (const Alias& special_case : declarations[resolution.family]->special_cases) {
    if (const auto other = apply_alias(special_case, parse_name(resolution.parsed.canonical())))
      return resolve_family(*other, declarations);
  }
  return resolution;
}

/// A valid name that differs only by underscores for a few successive dashes near the fault.
std::optional<std::string> with_underscores(std::string_view text, Range fault,
                                            const Vocabulary& vocabulary) {
  constexpr size_t kMostDashes = 4;
  const size_t before = text.rfind('-', fault.begin);
  for (const size_t first : {text.find('-', fault.begin), before}) {
    std::string candidate(text);
    size_t dash = first;
    for (size_t count = 0; count < kMostDashes && dash != std::string::npos; ++count) {
      candidate[dash] = '_';
      dash = candidate.find('-', dash);
      try {
        resolve_or_point(candidate, vocabulary);
        return candidate;
      } catch (const NameError&) {
        continue;
      }
    }
  }
  return std::nullopt;
}

}  // namespace

Vocabulary::Vocabulary(std::vector<const Declaration*> families)
    : declarations(std::move(families)) {
  for (const Declaration* declaration : declarations) add_placeholders(declaration->form);
}

void Vocabulary::add_placeholders(const Form& form) {
  for (const Token& token : form.tokens) {
    for (const Form& choice : token.choices) add_placeholders(choice);
    if (!token.placeholder || token_of(token.placeholder->key) != nullptr) continue;
    placeholders.push_back(*token.placeholder);
    tokens_.push_back(&token);
  }
}

const Token* Vocabulary::token_of(std::string_view placeholder) const {
  const auto found = std::ranges::find(placeholders, placeholder, &Placeholder::key);
  return found == placeholders.end() ? nullptr
                                     : tokens_[static_cast<size_t>(found - placeholders.begin())];
}

std::optional<Syntax> apply_alias(const Alias& alias, Syntax name) {
  const Syntax pattern = parse_name(alias.pattern);
  if (pattern.head != name.head) return std::nullopt;
  for (const TypedToken& required : pattern.tokens) {
    const auto is_required = [&](const TypedToken& token) {
      return token.text() == required.text();
    };
    if (std::erase_if(name.tokens, is_required) == 0) return std::nullopt;
  }
  if (alias.whole && !name.tokens.empty()) return std::nullopt;
  Syntax result = parse_name(alias.replacement);
  result.place = name.place;
  for (TypedToken& token : result.tokens) token.place = name.place;
  result.tokens.insert(result.tokens.end(), name.tokens.begin(), name.tokens.end());
  return result;
}

Resolution resolve_name(std::string_view name, const Vocabulary& vocabulary) {
  if (name.size() > kLongestName) {
    refuse("a measure's name may have ", kLongestName, " characters at most, but this has ",
           name.size());
  }
  try {
    return resolve_or_point(name, vocabulary);
  } catch (const NameError& error) {
    const auto mended = with_underscores(name, error.place, vocabulary);
    refuse(mended ? concat("a dash separates tokens; write '", *mended, "'") : error.what(), "\n  ",
           name, "\n  ", std::string(error.place.begin, ' '), std::string(error.place.size, '^'));
  }
}

}  // namespace similis
