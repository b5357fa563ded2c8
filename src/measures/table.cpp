#include "measures/table.hpp"

#include <map>

#include "measures/family_list.hpp"
#include "representation/prep.hpp"

namespace similis {

namespace {

std::vector<Family> build_table() {
  std::vector<Family> table;
  for (const FamilyFunction declare : family_list()) {
    Family& family = table.emplace_back(declare());
    std::vector<Token>& tokens = family.declaration.form.tokens;
    tokens = join_tokens({tokens, tokens_of_every_family(), family.declaration.scoring});
  }
  return table;
}

MeasurePtr build_measure(std::string_view name) {
  if (name == kEveryFamily)
    refuse("'all' stands for a list of measures, but one is needed here; name one, such as cka");
  const auto [position, parsed] = resolve_name(name, vocabulary());
  const Family& family = family_table()[position];
  const std::vector<size_t>& prep = parsed.positions("prep");
  Traits traits = family.declaration.traits(parsed);
  traits.invariances =
      invariances_with_prep(traits.invariances, prep) & traits.invariances_before_prep;
  return std::make_shared<NamedMeasure>(NamedMeasure{&family, parsed, parsed.canonical(), traits,
                                                     prep, parsed.has("reverse"),
                                                     family.make(parsed)});
}

}  // namespace

std::vector<Token> tokens_of_every_family() {
  return {prep_token(), Token::flag("reverse", "X and Y are swapped")};
}

const std::vector<Family>& family_table() {
  static const std::vector<Family> table = build_table();
  return table;
}

const Vocabulary& vocabulary() {
  static const Vocabulary words = [] {
    std::vector<const Declaration*> declarations;
    for (const Family& family : family_table()) declarations.push_back(&family.declaration);
    return Vocabulary(std::move(declarations));
  }();
  return words;
}

MeasurePtr find_measure(std::string_view name) {
  // Parsing takes longer than comparing two small matrices. A memo for each thread needs no lock.
  constexpr size_t kMostRemembered = 256;
  thread_local std::map<std::string, MeasurePtr, std::less<>> recent;
  if (const auto hit = recent.find(name); hit != recent.end()) return hit->second;
  if (recent.size() == kMostRemembered) recent.clear();
  return recent.emplace(name, build_measure(name)).first->second;
}

MeasurePtr try_measure(std::string_view name) {
  try {
    return find_measure(name);
  } catch (const std::invalid_argument&) {
    return nullptr;
  }
}

}  // namespace similis
