#include "engine/causes.hpp"

#include <algorithm>

namespace similis {

std::vector<std::uint32_t>& CauseTable::cells_of(std::size_t measure, RemarkKind kind,
                                                 std::string_view text) {
  const auto found = cells_.find(std::tuple(measure, kind, text));
  return found != cells_.end() ? found->second : cells_[{measure, kind, std::string(text)}];
}

std::vector<Cause> CauseTable::take() {
  std::vector<Cause> causes;
  causes.reserve(cells_.size());
  while (!cells_.empty()) {
    auto node = cells_.extract(cells_.begin());
    auto& [measure, kind, text] = node.key();
    std::ranges::sort(node.mapped());
    causes.push_back({measure, kind, std::move(text), std::move(node.mapped())});
  }
  return causes;
}

Scores with_remarks_listed(Scores scores) {
  const std::size_t width = scores.columns.size();
  for (const auto& [measure, kind, text, cells] : scores.causes) {
    std::vector<Remark>& list = kind == RemarkKind::undefined ? scores.undefined : scores.cautions;
    for (const std::size_t cell : cells)
      list.push_back(
          {measure, cell / width, cell % width, text, kind == RemarkKind::trivial, kind});
  }
  const auto place = [](const Remark& one) { return std::tuple(one.measure, one.row, one.column); };
  std::ranges::stable_sort(scores.undefined, {}, place);
  std::ranges::stable_sort(scores.cautions, {}, place);
  return scores;
}

}  // namespace similis
