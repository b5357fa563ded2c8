#include "catalog/registry.hpp"

#include <set>

#include "catalog/parameters.hpp"
#include "catalog/records.hpp"
#include "catalog/registered.hpp"
#include "catalog/wildcards.hpp"
#include "naming/suggestions.hpp"

namespace similis {
namespace {

bool makes_matrix(const Entry& entry) {
  return entry.id.starts_with("kernel/") || entry.id.starts_with("rdm/");
}

struct RecordMatch {
  const Entry* entry = nullptr;  ///< null if no built-in entry has the id
  Parameters values;             ///< what the id has in place of the entry's placeholders
};

RecordMatch find_record(std::string_view id) {
  for (const Entry& entry : built_in_records().entries) {
    if (auto values = capture(entry.id, id)) return {&entry, *values};
    if (auto values = capture(entry.native, id); values && !id.empty()) return {&entry, *values};
  }
  return {};
}

Entry filled(Entry entry, const Parameters& given) {
  const Parameters values = with_defaults(entry.id, given);
  const std::string pattern = entry.name;
  for (std::string* text : {&entry.id, &entry.name, &entry.native, &entry.note})
    *text = fill(*text, values);
  if (entry.name.empty() || makes_matrix(entry)) return entry;
  entry.name = find_measure(entry.name)->name;
  // At a special value, the difference that the note describes may vanish.
  const std::string claimed = IdParts(entry.id).claimed;
  const auto has_special = [](const Placeholder& one) { return !one.special.empty(); };
  if (std::ranges::any_of(declared_placeholders(pattern), has_special) &&
      find_measure(claimed)->name == entry.name)
    entry.note.clear();
  return entry;
}

[[noreturn]] void refuse_id(std::string_view id) {
  if (id.size() > kLongestName) refuse("an id may have ", kLongestName, " characters at most");
  refuse("there is no id '", id, "'; the nearest are '",
         join(nearest_words(id, match("*"), 3), "', '"), "'");
}

/// The pattern's last part, if it has no wildcard, may fill placeholders.
std::optional<std::string> fit(const std::string& pattern, const std::string& id) {
  if (fits_wildcards(pattern, id) || pattern == id) return id;
  const auto values = capture(id.substr(id.rfind('/') + 1), pattern.substr(pattern.rfind('/') + 1));
  return values && !values->empty() && fits_wildcards(pattern, fill(id, *values))
             ? std::optional(fill(id, *values))
             : std::nullopt;
}

}  // namespace

bool is_sound_measure(const Entry& entry) {
  return entry.id.starts_with("measure/") && !entry.name.empty();
}

std::vector<Entry> entries() {
  std::vector<Entry> all = built_in_records().entries;
  for (Entry& entry : registered_entries()) {
    const auto shadowed = std::ranges::find(all, entry.id, &Entry::id);
    if (shadowed == all.end()) {
      all.push_back(std::move(entry));
    } else if (!entry.derived) {
      *shadowed = std::move(entry);
    }
  }
  return all;
}

std::vector<std::string> match(std::string_view pattern) {
  std::vector<std::string> ids;
  std::set<std::string> known;
  for (const Entry& entry : entries()) {
    if (entry.name.empty() && !entry.registered) continue;
    for (const std::string& id : {entry.id, entry.native}) {
      const auto found = id.empty() ? std::nullopt : fit(std::string(pattern), id);
      if (found && known.insert(*found).second) ids.push_back(*found);
    }
  }
  return ids;
}

std::vector<std::string> open_placeholders(std::string_view id) {
  const auto [record, written] = find_record(id);
  std::vector<std::string> keys = placeholders_of(record != nullptr ? record->id : id);
  std::erase_if(keys,
                [&written = written](const std::string& key) { return written.contains(key); });
  return keys;
}

Entry find_entry(std::string_view id, const Parameters& parameters) {
  const auto registered = find_registered(id, parameters);
  auto [record, values] = find_record(id);
  if (!registered && record == nullptr) refuse_id(id);
  const std::vector<std::string> open = open_placeholders(id);
  for (const auto& [key, value] : parameters) {
    if (std::ranges::find(open, key) == open.end())
      refuse(id, " has no parameter '", key, "'; it takes ",
             open.empty() ? "none" : join(open, ", "));
    values[key] = value;
  }
  if (registered && (record == nullptr || !registered->entry.derived)) return registered->entry;
  Entry entry = filled(*record, values);
  if (entry.name.empty()) refuse("the number that ", id, " gives means nothing. ", entry.note);
  return entry;
}

std::vector<Entry> implementations(std::string_view name) {
  const MeasurePtr goal = resolve_measure(name);
  std::vector<Entry> found;
  for (const Entry& entry : entries()) {
    // A name without placeholders is already canonical.
    if (!is_sound_measure(entry) ||
        (entry.name != goal->name && placeholders_of(entry.name).empty()))
      continue;
    Parameters values = parameters_in(goal->name, entry.id);
    if (const auto exact = capture(entry.name, goal->name); exact && !exact->empty())
      values = *exact;
    const MeasurePtr named = try_measure(fill(entry.name, with_defaults(entry.id, values)));
    if (named && named->name == goal->name) found.push_back(filled(entry, values));
  }
  return found;
}

std::vector<std::string> packages_with(std::string_view name) {
  std::set<std::string> found;
  for (const Entry& entry : implementations(name)) {
    if (!entry.registered) found.insert(entry.package);  // a user's function is unverified
  }
  return {found.begin(), found.end()};
}

MeasurePtr resolve_measure(std::string_view name_or_id) {
  if (name_or_id.find('/') == std::string_view::npos) {
    if (auto named = try_measure(name_or_id)) return named;
    const auto registered = find_registered(name_or_id, {});
    return registered ? registered->measure : find_measure(name_or_id);
  }
  const Entry entry = find_entry(name_or_id);
  if (makes_matrix(entry)) refuse(name_or_id, " makes a matrix of one input, and is no measure");
  return entry.registered ? find_registered(name_or_id, {})->measure : find_measure(entry.name);
}

}  // namespace similis
