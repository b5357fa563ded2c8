#include "rdm_inference/units.hpp"

#include "representation/groups.hpp"
#include "support/text.hpp"

namespace similis::rdm {

size_t count_drawn(const Counts& counts) {
  return counts.size() - static_cast<size_t>(std::ranges::count(counts, 0));
}

Units::Units(const std::vector<size_t>& labels, size_t size, size_t folds, size_t tested,
             const char* name)
    : groups(rows_of_groups(labels, size)), all(size, 1), folds(folds), tested(tested), name(name) {
  if (folds == 0 || folds > groups.size())
    refuse(groups.size(), " ", name, " cannot be split into ", folds, " folds");
  if (tested > 0 && folds > 1) refuse("give folds of ", name, " or a number to test on, not both");
  if (tested >= groups.size())
    refuse("testing on ", tested, " of ", groups.size(), " ", name, " leaves none to fit on");
}

size_t Units::count_groups(const Counts& counts) const {
  return static_cast<size_t>(
      std::ranges::count_if(groups, [&](const auto& group) { return counts[group.front()] > 0; }));
}

Counts Units::draw(const Groups& given, size_t number, Random& random) const {
  Counts counts(all.size());
  for (size_t k = 0; k < (given.empty() ? groups.size() : given[number].size()); ++k) {
    const size_t group = given.empty() ? random.below(groups.size()) : given[number][k];
    if (group >= groups.size())
      refuse("draw ", number, " holds ", group, ", but there are ", groups.size(), " ", name);
    for (const size_t member : groups[group]) ++counts[member];
  }
  return counts;
}

std::vector<FoldCounts> Units::split(const Counts& counts, Random& random) const {
  if (!are_split()) return {{counts, counts}};
  Groups drawn = groups;
  std::erase_if(drawn, [&](const auto& group) { return counts[group.front()] == 0; });
  random.shuffle(drawn);
  if (tested > 0 && tested < drawn.size()) drawn.resize(tested);
  std::vector<FoldCounts> parts(folds, {counts, Counts(counts.size())});
  for (size_t k = 0; k < drawn.size(); ++k) {
    for (const size_t member : drawn[k])
      std::swap(parts[k % folds].training[member], parts[k % folds].test[member]);
  }
  return parts;
}

}  // namespace similis::rdm
