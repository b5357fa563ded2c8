// Neighbourhoods that are given as lists, or are made of others.
#include <memory>
#include <utility>

#include <similis/neighbourhoods.hpp>

#include "support/sizes.hpp"
#include "support/text.hpp"

namespace similis::rdm {

Neighbourhoods from_lists(std::vector<std::vector<size_t>> lists, size_t columns) {
  for (size_t k = 0; k < lists.size(); ++k) {
    if (lists[k].empty() || std::ranges::max(lists[k]) >= columns)
      refuse("neighbourhood ", k, " is empty, or holds a column beyond the ", columns,
             " of the data");
  }
  const auto held = std::make_shared<const std::vector<std::vector<size_t>>>(std::move(lists));
  return {held->size(), columns,
          [held](size_t index, std::vector<size_t>& members) { members = (*held)[index]; }};
}

Neighbourhoods cross(Neighbourhoods outer, Neighbourhoods inner) {
  Neighbourhoods crossed{outer.size * inner.size, outer.columns * inner.columns};
  crossed.list = [outer = std::move(outer), inner = std::move(inner)](
                     size_t index, std::vector<size_t>& members) {
    std::vector<size_t> slow;
    std::vector<size_t> fast;
    outer.list(index / inner.size, slow);
    inner.list(index % inner.size, fast);
    members.clear();
    for (const size_t i : slow) {
      for (const size_t j : fast) members.push_back(i * inner.columns + j);
    }
  };
  return crossed;
}

Neighbourhoods pick(Neighbourhoods all, std::vector<size_t> indices) {
  for (const size_t index : indices) {
    if (index >= all.size) refuse("there is no neighbourhood ", index, " among ", all.size);
  }
  Neighbourhoods picked{indices.size(), all.columns};
  picked.list = [all = std::move(all), indices = std::move(indices)](size_t index,
                                                                     std::vector<size_t>& members) {
    all.list(indices[index], members);
  };
  return picked;
}

}  // namespace similis::rdm
