#include <similis/derive.hpp>

#include <cmath>

#include "catalog/parameters.hpp"
#include "catalog/registered.hpp"
#include "catalog/registry.hpp"
#include "measures/scoring.hpp"

namespace similis {
namespace {

Derivation derivation_from(std::string source, const Chain& chain) {
  Derivation derivation{std::move(source), {}};
  for (const Link& link : chain) derivation.steps.push_back({link.after.rule, link.result->name});
  return derivation;
}

std::string why_no_chain(const NamedMeasure& source, const NamedMeasure& goal) {
  const ParsedName& from = source.parsed;
  const ParsedName& to = goal.parsed;
  if (from.form().word != to.form().word)
    return concat(from.form().word, " and ", to.form().word,
                  " are different families, and no rule joins these two");
  for (const Token& token : from.form().tokens) {
    const auto spell = [&](const ParsedName& parsed) {
      if (!parsed.has(token.key)) return std::string("none");
      return token.type == Token::Type::choice ? parsed.inner(token.key).canonical()
                                               : parsed.word(token.key);
    };
    if (token.role == Token::Role::scoring || token.role == Token::Role::sizes ||
        spell(from) == spell(to))
      continue;
    return concat(
        "they differ in ", token.key, " (", spell(from), " and ", spell(to),
        "), and inputs with equal values of the one can have different values of the other");
  }
  if (from.sets(Token::Role::folds))
    return "it is a mean over folds, and a scoring applies to each fold";
  if (!Scoring::of(from) || !Scoring::of(to))
    return source.family->relations.why_own_scoring_differs;
  if (Scoring(from).is_euclidean() || Scoring(to).is_euclidean())
    return "the sizes in its Euclidean scoring are not the norms of the centred inputs";
  return "1 − s² has lost the sign of s, which can be negative here";
}

/// A registered function stands for the name that it claims.
MeasurePtr mathematics_of(std::string_view name) {
  MeasurePtr named = resolve_measure(name);
  if (!named->is_function()) return named;
  const std::string claimed = find_entry(name).name;
  if (claimed.empty())
    refuse(name,
           " claims no name, so no rule applies to it; register it as measure/PACKAGE/NAME to say "
           "that it computes NAME");
  return find_measure(claimed);
}

Chain require_chain(const MeasurePtr& from, const MeasurePtr& to) {
  if (auto chain = find_chain(from, to)) return std::move(*chain);
  refuse("there is no conversion from ", from->name, " to ", to->name, ": ",
         why_no_chain(*from, *to));
}

}  // namespace

Derivation derive(std::string_view from, std::string_view to) {
  const MeasurePtr source = mathematics_of(from);
  return derivation_from(source->name, require_chain(source, mathematics_of(to)));
}

std::optional<Derivation> derivation_of(std::string_view id) {
  const Entry entry = find_entry(id);
  if (!entry.derived) return std::nullopt;
  if (entry.registered) {
    const auto registered = find_registered(id, {});
    return derivation_from(registered->source, registered->chain);
  }
  const MeasurePtr goal = find_measure(entry.name);
  std::optional<Derivation> best;
  for (const Entry& source : entries()) {
    if (source.package != entry.package || source.derived || !is_sound_measure(source)) continue;
    for (const Parameters& values :
         with_special_values(source.id, parameters_in(entry.name, source.id))) {
      const Entry original = find_entry(source.id, values);
      const auto chain = find_chain(find_measure(original.name), goal);
      if (chain && (!best || chain->size() < best->steps.size()))
        best = derivation_from(original.id, *chain);
    }
  }
  return best;
}

Conversion convert(double value, std::string_view from, std::string_view to,
                   const std::optional<std::pair<MatrixView, MatrixView>>& inputs) {
  constexpr double kRounding = 1e-6;
  const MeasurePtr source = mathematics_of(from);
  const MeasurePtr goal = mathematics_of(to);
  const Chain chain = require_chain(source, goal);
  const Traits& traits = source->traits;
  if (!std::isfinite(value) || value < traits.low - kRounding || value > traits.high + kRounding)
    refuse(source->name, " lies between ", traits.low, " and ", traits.high, ", so it cannot be ",
           value);
  Conversion result{value, derivation_from(source->name, chain), ""};
  const std::string refusal =
      concat("there is no conversion from ", source->name, " to ", goal->name);
  if (std::ranges::any_of(chain, [](const Link& link) { return link.before != nullptr; }))
    refuse(refusal, ": the second is the first on other inputs, so it must be computed again");
  for (const Link& link : chain) {
    if (link.after.wants == InputFacts::Wanted::sizes && !inputs)
      refuse(refusal, " without the two inputs: a Euclidean scoring depends on their sizes");
    if (link.after.wants == InputFacts::Wanted::ranks && !inputs)
      result.assumption = "the two inputs have the same rank";
    try {
      if (link.after.apply)
        result.value = link.after.apply(
            result.value, inputs ? link.facts(inputs->first, inputs->second) : InputFacts{});
    } catch (const Undefined& undefined) {
      refuse(goal->name, " is undefined: ", undefined.what());
    }
  }
  return result;
}

}  // namespace similis
