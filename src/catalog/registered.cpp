#include "catalog/registered.hpp"

#include <mutex>
#include <set>

#include "catalog/parameters.hpp"
#include "measures/scoring.hpp"

namespace similis {
namespace {

struct Registration {
  std::string id;
  Function function;
  std::optional<Direction> closer;
  std::vector<std::string> derived_names;
};

using Registrations = std::vector<std::shared_ptr<const Registration>>;

struct Registry {
  std::mutex mutex;
  Registrations list;
};

/// Never destroyed, since a function may belong to an interpreter that is gone by then.
Registry& registry() {
  static auto* const instance = new Registry;
  return *instance;
}

Registrations snapshot() {
  const std::lock_guard lock(registry().mutex);
  return registry().list;
}

MeasurePtr claimed_measure(std::string_view id) { return try_measure(IdParts(id).claimed); }

/// A number for each placeholder that no real name holds, and that its token takes.
Parameters marker_values() {
  Parameters markers;
  for (const Placeholder& placeholder : vocabulary().placeholders) {
    const double number = 700001 + real(markers.size());
    const bool is_integer = vocabulary().token_of(placeholder.key)->type == Token::Type::integer;
    markers[placeholder.key] = is_integer ? number : number / 1e6;
  }
  return markers;
}

/// Rules work on numbers, so placeholders pass through them as markers, and are then put back.
std::vector<std::string> list_derived_names(const std::string& id) {
  const Parameters markers = marker_values();
  std::vector<MeasurePtr> towards;
  for (const Family& family : family_table()) {
    for (const std::string& goal : family.relations.listed_goals)
      towards.push_back(find_measure(fill(goal, markers)));
  }
  Parameters own;
  for (const std::string& key : placeholders_of(id)) {
    if (markers.contains(key)) own[key] = markers.at(key);
  }
  std::set<std::string> names;
  const std::vector<Parameters> all = with_special_values(id, own);
  for (const Parameters& values : all) {
    const MeasurePtr from = claimed_measure(fill(id, values));
    if (!from) return {};
    std::vector<MeasurePtr> reached = {from};
    for (const Chain& chain : closure(from, towards)) reached.push_back(chain.back().result);
    for (size_t k = &values == all.data() ? 1 : 0; k < reached.size(); ++k) {
      const auto scoring = Scoring::of(reached[k]->parsed);
      if (scoring && !scoring->is_usual()) continue;
      std::string name = reached[k]->name;
      for (const auto& [key, value] : markers) {
        const std::string number = spell_number(value);
        if (const size_t at = name.find(number); at != std::string::npos)
          name.replace(at, number.size(), concat("{", key, "}"));
      }
      names.insert(name);
    }
  }
  return {names.begin(), names.end()};
}

Entry entry_of(const std::string& id, bool derived) {
  const IdParts parts(id);
  const MeasurePtr claim = try_measure(parts.claimed);
  const bool is_open = !placeholders_of(id).empty();
  return {.id = id,
          .package = parts.package,
          .name = !claim    ? ""
                  : is_open ? parts.claimed
                            : claim->name,
          .derived = derived,
          .registered = true};
}

Registered as_measure(const std::string& id, const std::shared_ptr<const Registration>& source,
                      const Parameters& values, Chain chain, bool derived) {
  const MeasurePtr claim = claimed_measure(id);
  // The function may not compute what its id claims, so its symmetry is not assumed.
  Traits traits{.symmetric = false};
  if (claim) traits.closer = claim->traits.closer;
  if (source->closer && !derived) traits.closer = *source->closer;
  PairFunction function = apply_chain(chain, [source, values](const Table& x, const Table& y) {
    return source->function(x, y, values);
  });
  return {
      entry_of(id, derived),
      measure_of_function(id, std::move(function), traits, !claim || claim->measure->pairs_rows()),
      fill(source->id, values), std::move(chain)};
}

std::optional<Registered> find_derived(const std::string& id, const Registrations& list) {
  const MeasurePtr goal = list.empty() ? nullptr : claimed_measure(id);
  if (!goal) return std::nullopt;
  std::optional<Registered> best;
  for (const auto& source : list) {
    if (IdParts(source->id).package != IdParts(id).package) continue;
    for (const Parameters& values :
         with_special_values(source->id, parameters_in(goal->name, source->id))) {
      const MeasurePtr from = claimed_measure(fill(source->id, values));
      const auto chain = from ? find_chain(from, goal) : std::nullopt;
      if (chain && (!best || chain->size() < best->chain.size()))
        best = as_measure(id, source, values, *chain, true);
    }
  }
  return best;
}

/// The old registration dies outside the lock, since its function may need a lock of its own.
void replace_registration(std::string_view id, std::shared_ptr<const Registration> added) {
  const Registrations before = snapshot();
  const std::lock_guard lock(registry().mutex);
  std::erase_if(registry().list, [&](const auto& other) { return other->id == id; });
  if (added) registry().list.push_back(std::move(added));
}

}  // namespace

IdParts::IdParts(std::string_view id) {
  constexpr std::string_view kPrefix = "measure/";
  const bool is_standard = id.starts_with(kPrefix);
  id.remove_prefix(is_standard ? kPrefix.size() : 0);
  const size_t slash = id.find('/');
  package = id.substr(0, slash);
  if (is_standard && slash != std::string_view::npos) claimed = id.substr(slash + 1);
}

void register_measure(std::string id, Function function, std::optional<Direction> closer) {
  if (id.empty() || id == kEveryFamily || try_measure(id) ||
      id.find_first_of("*?") != std::string::npos)
    refuse("'", id, "' cannot be an id; write one such as my_package/my_measure");
  if (!function) refuse("there is no function to register as '", id, "'");
  const auto added =
      std::make_shared<Registration>(Registration{std::move(id), std::move(function), closer, {}});
  added->derived_names = list_derived_names(added->id);
  replace_registration(added->id, added);
}

void unregister_measure(std::string_view id) { replace_registration(id, nullptr); }

std::vector<Entry> registered_entries() {
  const Registrations list = snapshot();
  std::vector<Entry> found;
  std::set<std::string> known;
  for (const auto& source : list) {
    const Entry& entry = found.emplace_back(entry_of(source->id, false));
    known.insert(concat("measure/", entry.package, "/", entry.name));
  }
  for (const auto& source : list) {
    for (const std::string& name : source->derived_names) {
      const std::string id = concat("measure/", IdParts(source->id).package, "/", name);
      if (known.insert(id).second) found.push_back(entry_of(id, true));
    }
  }
  return found;
}

std::optional<Registered> find_registered(std::string_view id, const Parameters& parameters) {
  const Registrations list = snapshot();
  for (const auto& source : list) {
    if (auto values = capture(source->id, id)) {
      values->insert(parameters.begin(), parameters.end());
      const Parameters complete = with_defaults(source->id, *values);
      return as_measure(fill(source->id, complete), source, complete, {}, false);
    }
  }
  return find_derived(fill(id, with_defaults(id, parameters)), list);
}

}  // namespace similis
