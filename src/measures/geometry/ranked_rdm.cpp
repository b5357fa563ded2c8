#include "measures/geometry/ranked_rdm.hpp"

#include "measures/each_input.hpp"
#include "rdm/condensed.hpp"

namespace similis {
namespace {

bool has_large_rdm(const CachedMatrix& input, const Context& context) {
  constexpr size_t kLargeEntries = size_t{1} << 21U;
  const size_t entries = rdm::count_pairs(input.rows());
  return entries >= kLargeEntries ||
         !context.affords(RdmRanking::kBytesPerEntry * real(entries * context.threads()));
}

/// A small RDM is cached for other measures. A large one is gone before the ranks take their place.
Sorter sort_rdm(const RdmChoice& choice, const CachedMatrix& input, const Context& context) {
  const Context estimating = context.step(0.5);
  const auto rdm =
      has_large_rdm(input, context)
          ? std::make_shared<const rdm::Dissimilarities>(choice.compute(input, estimating))
          : input.get(choice, estimating);
  Sorter sorter(rdm->entries.size(), context, rdm->rounding);
  sorter.sort(rdm->entries);
  context.advance(0.5);
  return sorter;
}

}  // namespace

RankRdm::Ranks RankRdm::compute(const CachedMatrix& input, const Context& context) const {
  const Sorter sorter = sort_rdm(choice, input, context);
  Ranks ranks(context.budget(), sorter.size());
  sorter.centred_ranks(ranks.data());
  return ranks;
}

RankRdm::Ranks RankRdm::reorder(const std::shared_ptr<const Ranks>& original,
                                const CachedMatrix& shuffled, const Context& context) {
  Ranks ranks(context.budget(), original->size());
  rdm::reorder_conditions(original->data(), *shuffled.order(), ranks.data());
  return ranks;
}

Ordering OrderRdm::compute(const CachedMatrix& input, const Context& context) const {
  return {sort_rdm(choice, input, context), context};
}

Ordering OrderRdm::reorder(const std::shared_ptr<const Ordering>& original,
                           const CachedMatrix& shuffled, const Context& context) {
  return original->rearranged(
      [&](const std::uint32_t* from, std::uint32_t* to) {
        rdm::reorder_conditions(from, *shuffled.order(), to);
      },
      context);
}

void RdmRanking::want(const Reduction& reduction) {
  if (std::ranges::find(wanted_, reduction) == wanted_.end()) wanted_.push_back(reduction);
}

void RdmRanking::run(const Grid& grid, const Context& context) const {
  const bool in_turn = std::ranges::any_of(
      grid.inputs, [&](const CachedMatrixPtr& input) { return has_large_rdm(*input, context); });
  for (const Reduction& reduction : wanted_) {
    std::visit(
        [&](const auto& one) {
          reduce_each(grid.inputs, one, in_turn, context.step(1 / real(wanted_.size())));
        },
        reduction);
  }
}

}  // namespace similis
