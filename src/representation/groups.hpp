// Rows that share a label, which splits, shuffles and resamples keep together.
#pragma once

#include <map>
#include <vector>

#include "support/text.hpp"

namespace similis {

/// The rows of each label, in order of first appearance. Without labels, each row is a group.
inline std::vector<std::vector<size_t>> rows_of_groups(const std::vector<size_t>& labels,
                                                       size_t rows) {
  if (!labels.empty() && labels.size() != rows)
    refuse("there are ", labels.size(), " labels of groups, but ", rows, " are needed");
  std::vector<std::vector<size_t>> groups;
  std::map<size_t, size_t> places;
  for (size_t row = 0; row < rows; ++row) {
    const size_t place =
        labels.empty() ? row : places.emplace(labels[row], places.size()).first->second;
    if (place == groups.size()) groups.emplace_back();
    groups[place].push_back(row);
  }
  return groups;
}

}  // namespace similis
