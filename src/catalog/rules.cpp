#include "catalog/rules.hpp"

#include <cmath>
#include <set>

#include "catalog/transforms.hpp"
#include "measures/scoring.hpp"
#include "naming/resolve.hpp"

namespace similis {
namespace {

using Links = std::vector<Link>;

using Wanted = InputFacts::Wanted;

/// Null unless the name has the pattern, and its other tokens suit the replacement.
MeasurePtr rewrite(const NamedMeasure& named, const Alias& renaming) {
  const auto syntax = apply_alias(renaming, parse_name(named.name));
  return syntax ? try_measure(syntax->text()) : nullptr;
}

/// Whether the sizes in its Euclidean scoring are the norms of the centred inputs as they are
/// given.
bool has_plain_sizes(const NamedMeasure& named) {
  return named.traits.sizes == Sizes::centred_norms_before_prep ||
         (named.traits.sizes == Sizes::centred_norms && named.prep.empty());
}

/// The name, which has a Euclidean scoring, with the first choice of sizes that is plain.
MeasurePtr with_plain_sizes(const std::string& name) {
  MeasurePtr named = try_measure(name);
  if (!named || has_plain_sizes(*named)) return named;
  for (const Token& token : named->parsed.form().tokens) {
    if (token.role != Token::Role::sizes) continue;
    for (const Form& choice : token.choices) {
      MeasurePtr other = try_measure(named->parsed.with(token.key, choice.word));
      if (other && has_plain_sizes(*other)) return other;
    }
  }
  return nullptr;
}

void add_scorings(const NamedMeasure& named, Links& links) {
  const ParsedName& parsed = named.parsed;
  const std::optional<Scoring> from = Scoring::convertible(parsed);
  if (!from) return;
  if (from->phrase() == "distance=one_minus_squared_score" &&
      find_measure(parsed.with("scoring", "score"))->traits.low < 0)
    return;
  for (const Scoring& to : Scoring::all()) {
    if (to.phrase() == from->phrase()) continue;
    const std::string name = parsed.with("scoring", to.phrase());
    if (from->is_euclidean() && to.is_euclidean()) {
      const bool to_root = to.phrase() == "distance=euclidean";
      links.push_back({try_measure(name), to_root ? ValueMap::root() : ValueMap::square()});
    } else if (!from->is_euclidean() || has_plain_sizes(named)) {
      const std::string recover =
          from->phrase() == "score" ? "" : concat("solve ", from->formula(), " for s");
      const std::string report = to.phrase() == "score" ? "" : concat("take ", to.formula());
      const auto rescore = [from = *from, to](double value, const InputFacts& facts) {
        return to(from.cosine(value, facts.x_size, facts.y_size), facts.x_size, facts.y_size);
      };
      links.push_back(
          {to.is_euclidean() ? with_plain_sizes(name) : try_measure(name),
           {concat(recover, recover.empty() || report.empty() ? "" : ", and ", report), rescore,
            from->is_euclidean() || to.is_euclidean() ? Wanted::sizes : Wanted::nothing}});
    }
  }
}

void add_identities(const NamedMeasure& named, Links& links) {
  const auto add = [&](const std::string& from, const std::string& to, const ValueMap& map) {
    // The facts are those of the inputs as given, and `prep` may change them.
    if (map.wants != Wanted::nothing && !named.prep.empty()) return;
    if (MeasurePtr result = rewrite(named, {from, to})) links.push_back({std::move(result), map});
  };
  for (const Family& family : family_table()) {
    for (const Identity& identity : family.relations.identities) {
      add(identity.first, identity.second, identity.to_second);
      add(identity.second, identity.first, identity.to_first);
    }
  }
}

void add_input_changes(const NamedMeasure& named, const ParsedName& goal, Links& links) {
  const auto changes = named.family->relations.input_changes;
  // `prep` would run after the change, where the goal has it before.
  if (changes == nullptr || !named.prep.empty()) return;
  for (const InputChange& change : changes(named.parsed, goal))
    links.push_back({rewrite(named, change.renaming), {change.rule}, [change](const MatrixView& x) {
                       return changed_input(x, change);
                     }});
}

Links links_from(const NamedMeasure& named, const std::vector<MeasurePtr>& towards) {
  Links links;
  add_scorings(named, links);
  add_identities(named, links);
  for (const MeasurePtr& goal : towards) add_input_changes(named, goal->parsed, links);
  std::erase_if(links, [](const Link& link) { return link.result == nullptr; });
  return links;
}

}  // namespace

InputFacts Link::facts(const MatrixView& x, const MatrixView& y) const {
  if (after.wants == Wanted::sizes) return {.x_size = centred_norm(x), .y_size = centred_norm(y)};
  if (after.wants == Wanted::ranks) return {.x_rank = centred_rank(x), .y_rank = centred_rank(y)};
  return {};
}

std::vector<Chain> closure(const MeasurePtr& from, const std::vector<MeasurePtr>& towards) {
  std::vector<Chain> chains(1);
  std::set<std::string> reached = {from->name};
  for (size_t k = 0; k < chains.size(); ++k) {
    for (Link& link : links_from(k == 0 ? *from : *chains[k].back().result, towards)) {
      if (!reached.insert(link.result->name).second) continue;
      Chain longer = chains[k];
      longer.push_back(std::move(link));
      chains.push_back(std::move(longer));
    }
  }
  chains.erase(chains.begin());
  return chains;
}

std::optional<Chain> find_chain(const MeasurePtr& from, const MeasurePtr& to) {
  if (from->name == to->name) return Chain();
  // The kernel that is needed may be written only in an equivalent of the goal.
  Links equivalents;
  add_identities(*to, equivalents);
  std::vector<MeasurePtr> towards = {to};
  for (const Link& link : equivalents) towards.push_back(link.result);
  for (Chain& chain : closure(from, towards)) {
    if (chain.back().result->name == to->name) return std::move(chain);
  }
  return std::nullopt;
}

PairFunction apply_chain(const Chain& chain, PairFunction function) {
  for (const Link& link : chain) {
    function = [link, inner = std::move(function)](const Table& x, const Table& y) {
      const double value =
          link.before ? inner(link.before(x.view()), link.before(y.view())) : inner(x, y);
      return link.after.apply && std::isfinite(value)
                 ? link.after.apply(value, link.facts(x.view(), y.view()))
                 : value;
    };
  }
  return function;
}

}  // namespace similis
