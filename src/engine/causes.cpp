#include "engine/causes.hpp"

#include <algorithm>
#include <tuple>

namespace similis {

std::vector<std::uint32_t>& CauseTable::cells_of(std::size_t measure, RemarkKind kind,
                                                 std::string_view text) {
  ByText& by_text = cells_[{measure, kind}];
  const auto found = by_text.find(text);
  return found != by_text.end() ? found->second : by_text[std::string(text)];
}

std::vector<Cause> CauseTable::take() {
  std::vector<Cause> causes;
  for (auto& [key, by_text] : cells_) {
    for (auto& [text, cells] : by_text) {
      std::ranges::sort(cells);
      causes.push_back({key.first, key.second, text, std::move(cells)});
    }
  }
  cells_.clear();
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
