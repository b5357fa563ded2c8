#include "algorithms/best_lists.hpp"

namespace similis {

Ties order_ties(std::span<Candidate<double>> sorted, const Rounding& rounding) {
  Ties ties{false, 0};
  for (size_t begin = 0, end = 1; begin < sorted.size(); begin = end++) {
    ties.last_key = sorted[begin].key;
    while (end < sorted.size() && rounding.ties(ties.last_key, sorted[end].key)) ++end;
    if (end - begin == 1) continue;
    ties.found = true;
    std::ranges::sort(sorted.subspan(begin, end - begin), {}, &Candidate<double>::index);
  }
  return ties;
}

BestLists::List BestLists::close(size_t row) {
  Row& state = rows_[row];
  const std::span<Candidate<double>> list = lists_.close(row);
  const double worst = list.back().key;
  const auto [has_tie, last_key] = order_ties(list, state.rounding);
  const bool ties_beyond = state.rounding.ties(last_key, state.best_dropped);
  const bool is_split = worst != last_key || state.rounding.ties(last_key, state.best_beaten);
  if (ties_beyond && is_split && state.last_key == kInfinity) {
    state.last_key = last_key;
    floors_[row] = last_key - 2 * state.rounding.at_most(last_key);
    lists_.reopen(row);
    return {{}, true};
  }
  floors_[row] = kInfinity;
  return {list, has_tie || ties_beyond};
}

}  // namespace similis
