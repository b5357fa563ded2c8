#include "identification/candidates.hpp"

#include "catalog/parameters.hpp"
#include "catalog/records.hpp"
#include "catalog/registry.hpp"
#include "measures/scoring.hpp"

namespace similis {
namespace {

constexpr const char* kSquaredDistance = "distance=squared_euclidean";

void add_candidate(const std::string& name, Names& names) {
  const MeasurePtr named = try_measure(name);
  if (!named) return;
  const auto scoring = Scoring::convertible(named->parsed);
  names.insert(
      scoring ? named->parsed.with("scoring", scoring->is_euclidean() ? kSquaredDistance : "score")
              : named->name);
}

/// Whether it reads nothing but two matrices of samples.
bool takes_two_matrices(const Family& family) {
  const MeasurePtr named = find_measure(family.declaration.examples.front());
  return named->measure->design() == RowDesign::samples && !named->needs_controls();
}

/// Adds the names that set one more choice inside the parentheses of `key`.
void vary_inner_choices(const ParsedName& parsed, const std::string& key, Names& names) {
  const ParsedName& inner = parsed.inner(key);
  for (const Token& token : inner.form().tokens) {
    if (token.type != Token::Type::choice || inner.sets(token.key)) continue;
    for (const Form& choice : token.choices) {
      if (choice.word != token.fallback)
        add_candidate(parsed.with(key, token.key, choice.word), names);
    }
  }
}

/// Splits the name around the number of a token.
void add_template(const std::string& name, const Token& token, std::set<NameTemplate>& templates) {
  const size_t key = name.find(concat("-", token.key, "="));
  if (key == std::string::npos || !token.is_searched) return;
  const size_t start = key + token.key.size() + 2;
  const auto number = number_after(name, token.key);
  if (number)
    templates.insert(
        {name.substr(0, start), name.substr(start + spell_number(*number).size()), &token});
}

/// A value that the token takes, and that is not its default.
std::string some_value(const Token& token) {
  const std::string number = token.type == Token::Type::integer ? "7" : "0.375";
  return token.takes_bare_number() ? number
                                   : number + token.choices.back().word.substr(kAnyNumber.size());
}

}  // namespace

const Names& example_candidates() {
  static const Names names = [] {
    Names found;
    for (const Family& family : family_table()) {
      if (!takes_two_matrices(family)) continue;
      for (const std::string& example : family.declaration.examples) add_candidate(example, found);
    }
    return found;
  }();
  return names;
}

const Names& known_candidates() {
  static const Names names = [] {
    Names found = example_candidates();
    for (const Family& family : family_table()) {
      if (takes_two_matrices(family)) add_candidate(family.declaration.form.word, found);
    }
    for (const Entry& entry : built_in_records().entries) {
      if (!is_sound_measure(entry)) continue;
      add_candidate(fill(entry.name, with_defaults(entry.name, {})), found);
      for (const Placeholder& placeholder : declared_placeholders(entry.name)) {
        for (const double value : placeholder.further)
          add_candidate(fill(entry.name, with_defaults(entry.name, {{placeholder.key, value}})),
                        found);
      }
    }
    return found;
  }();
  return names;
}

Names series_candidates() {
  Names found;
  for (const Family& family : family_table()) {
    for (const std::string& example : family.declaration.examples) {
      if (find_measure(example)->measure->needs() == Needs::time) add_candidate(example, found);
    }
  }
  return found;
}

Names vary_choices(const Names& names) {
  Names varied;
  for (const std::string& name : names) {
    const MeasurePtr named = find_measure(name);
    const ParsedName& parsed = named->parsed;
    for (const Token& token : parsed.form().tokens) {
      if (token.type == Token::Type::list || (token.key == "reverse" && named->traits.symmetric))
        continue;
      if (token.type == Token::Type::flag) add_candidate(parsed.with(token.key, ""), varied);
      if (parsed.sets(token.key)) {
        ParsedName without = parsed;
        without.reset(token.key);
        add_candidate(without.canonical(), varied);
      }
      for (const Form& choice : token.choices) {
        if (!choice.word.starts_with(kAnyNumber))
          add_candidate(parsed.with(token.key, choice.word), varied);
      }
      if (token.type == Token::Type::choice) vary_inner_choices(parsed, token.key, varied);
    }
  }
  return varied;
}

Names vary_prep(const Names& names, const std::vector<std::string>& steps) {
  Names varied;
  for (const std::string& name : names) {
    const MeasurePtr named = find_measure(name);
    for (const std::string& step : steps) varied.insert(named->parsed.with("prep", step));
  }
  return varied;
}

std::vector<double> NameTemplate::grid() const {
  if (!token->search_values.empty()) return token->search_values;
  std::vector<double> values;
  if (token->type == Token::Type::integer) {
    for (size_t value = 1; value <= 32; ++value) values.push_back(real(value));
    values.insert(values.end(), {40, 50, 64, 100, 128, 256});
  } else if (token->most == 1) {
    for (size_t step = 0; step < 20; ++step) values.push_back(real(step) / 20);
    values.insert(values.end(), {0.98, 0.99, 0.999, 1});
  } else {
    // A width below this range sees nothing but the diagonal, while a penalty may be tiny.
    for (int power = token->excludes_least ? -3 : -8; power <= 4; ++power) {
      for (const int digit : {1, 2, 5}) {
        if (digit == 1 || power >= -3)
          values.push_back(power < 0 ? digit / std::pow(10, -power) : digit * std::pow(10, power));
      }
    }
  }
  return values;
}

std::set<NameTemplate> templates_of(const Names& names, bool unwritten) {
  std::set<NameTemplate> templates;
  for (const std::string& name : names) {
    const MeasurePtr named = find_measure(name);
    const ParsedName& parsed = named->parsed;
    for (const Token& token : parsed.form().tokens) {
      if (token.is_numeric()) add_template(name, token, templates);
      if (token.is_numeric() && unwritten) {
        if (const MeasurePtr set = try_measure(parsed.with(token.key, some_value(token))))
          add_template(set->name, token, templates);
      }
      if (token.type != Token::Type::choice) continue;
      for (const Token& inner : parsed.inner(token.key).form().tokens) {
        if (inner.is_numeric()) add_template(name, inner, templates);
      }
    }
  }
  return templates;
}

std::vector<Reading> readings(const NamedMeasure& candidate, double output) {
  const auto own = Scoring::convertible(candidate.parsed);
  // An unbounded score is no cosine, and has no other scoring.
  if (!own || candidate.traits.low == -kInfinity) return {{"", output}};
  if (own->is_euclidean()) return {{"", output}, {"distance=euclidean", output * output}};
  std::vector<Reading> found;
  for (const Scoring& scoring : Scoring::all()) {
    if (!scoring.is_euclidean())
      found.push_back({scoring.phrase(), scoring.cosine(output, 1, 1).value});
  }
  return found;
}

MeasurePtr read_as(const NamedMeasure& candidate, const Reading& reading) {
  return find_measure(reading.scoring.empty() ? candidate.name
                                              : candidate.parsed.with("scoring", reading.scoring));
}

}  // namespace similis
