#include <similis/describe.hpp>

#include "catalog/registry.hpp"
#include "support/text.hpp"

namespace similis {
namespace {

using Descriptions = std::vector<TokenDescription>;

void describe_token(const Token& token, Descriptions& lines);

std::string spell_needs(const NamedMeasure& named) {
  const Needs needs = named.measure->needs();
  if (needs == Needs::controls) return "controls";
  return needs == Needs::repeats ? "repeats" : needs == Needs::time ? "time" : "";
}

/// Choices that take the same tokens, as the radial kernels do, list them once.
void describe_inner_tokens(const Token& token, Descriptions& lines) {
  Descriptions inner;
  for (const Form& choice : token.choices) {
    for (const Token& nested : choice.tokens) describe_token(nested, inner);
  }
  for (TokenDescription& line : inner) {
    line.spelling = concat(token.key, "=(…-", line.spelling, ")");
    if (std::ranges::find(lines, line.spelling, &TokenDescription::spelling) == lines.end()) {
      lines.push_back(std::move(line));
    }
  }
}

void describe_token(const Token& token, Descriptions& lines) {
  if (token.type == Token::Type::flag) {
    lines.push_back({token.key, token.meaning});
  } else if (token.takes_bare_number()) {
    const bool has_default = !token.fallback.empty() && token.choices.empty();
    const std::string fallback = has_default ? "; default " + token.fallback : "";
    lines.push_back({token.key + "=…", concat(token.meaning, " (", token.domain(), fallback, ")")});
  }
  for (const Form& choice : token.choices) {
    const std::string prefix = token.type == Token::Type::phrase ? "" : token.key + "=";
    lines.push_back({prefix + choice.word, choice.meaning, choice.word == token.fallback});
  }
  describe_inner_tokens(token, lines);
}

FamilyDescription describe_family(const Declaration& declaration) {
  FamilyDescription family{.name = declaration.form.word,
                           .summary = declaration.form.meaning,
                           .formula = declaration.formula,
                           .notes = declaration.notes,
                           .source = declaration.source,
                           .tokens = {},
                           .aliases = {},
                           .examples = {},
                           .equations = declaration.equations};
  const std::vector<Token> common = tokens_of_every_family();
  for (const Token& token : declaration.form.tokens) {
    if (std::ranges::find(common, token.key, &Token::key) == common.end())
      describe_token(token, family.tokens);
  }
  for (const Alias& alias : declaration.aliases) {
    family.aliases.emplace_back(alias.pattern, find_measure(alias.pattern)->name);
  }
  for (const std::string& example : declaration.examples)
    family.examples.push_back(find_measure(example)->name);
  family.needs = spell_needs(*find_measure(family.examples.front()));
  return family;
}

}  // namespace

Description describe(std::string_view name) {
  const auto named = resolve_measure(name);
  const Declaration& declaration = named->family->declaration;
  const Traits& traits = named->traits;
  return {.name = named->name,
          .family = declaration.form.word,
          .summary = declaration.form.meaning,
          .formula = declaration.formula,
          .terms = named->parsed.explanations(),
          .low = traits.low,
          .high = traits.high,
          .closer = traits.closer,
          .symmetric = traits.symmetric,
          .metric = traits.metric,
          .pairs_rows = named->measure->pairs_rows(),
          .invariances = invariance_names(traits.invariances),
          .source = declaration.source,
          .revision = named->measure->revision(),
          .needs = spell_needs(*named)};
}

std::vector<FamilyDescription> families() {
  std::vector<FamilyDescription> descriptions;
  for (const Family& family : family_table())
    descriptions.push_back(describe_family(family.declaration));
  return descriptions;
}

std::vector<TokenDescription> common_tokens() {
  Descriptions lines;
  for (const Token& token : tokens_of_every_family()) describe_token(token, lines);
  return lines;
}

}  // namespace similis
