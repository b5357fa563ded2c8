#include "inference/shuffler.hpp"

#include <numeric>

#include "representation/groups.hpp"
#include "support/random.hpp"

namespace similis {

Range share_of(size_t total, Part part) {
  if (part.index >= part.count) refuse("there is no part ", part.index, " of ", part.count);
  const size_t begin = total * part.index / part.count;
  return {begin, total * (part.index + 1) / part.count - begin};
}

Shuffler::Shuffler(size_t rows, const std::vector<size_t>& groups, const Permutations& permutations)
    : rows_(rows),
      groups_(rows_of_groups(groups.empty() ? std::vector<size_t>(rows) : groups, rows)),
      seed_(permutations.seed) {
  constexpr size_t kMostPermutations = 100'000'000;
  if (permutations.count == 0 || permutations.count > kMostPermutations)
    refuse("a test takes from 1 to ", kMostPermutations, " permutations, not ", permutations.count);
  double existing = 1;
  for (const auto& group : groups_) {
    for (size_t factor = 2; factor <= group.size(); ++factor) existing *= real(factor);
  }
  exact_ = existing <= real(permutations.count + 1);
  count_ = exact_ ? static_cast<size_t>(existing) : permutations.count;
}

Order Shuffler::operator[](size_t draw) const {
  Order order(rows_);
  std::iota(order.begin(), order.end(), 0);
  Random random(seed_, draw);
  // Fisher and Yates's swaps. To enumerate, they are the digits of the draw's number.
  for (const auto& group : groups_) {
    for (size_t left = group.size(); left > 1; --left) {
      const size_t back = exact_ ? draw % left : random.below(left);
      std::swap(order[group[left - 1]], order[group[left - 1 - back]]);
      draw /= left;
    }
  }
  return order;
}

}  // namespace similis
