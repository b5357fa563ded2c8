// An input's RDM as ranks, or as an ordering. Neither keeps a large RDM itself.
#pragma once

#include <variant>

#include "algorithms/kendall.hpp"
#include "measures/geometry/rdm_choice.hpp"
#include "representation/grid.hpp"

namespace similis {

/// The entries' ranks, as Sorter::centred_ranks gives them.
struct RankRdm {
  using Ranks = Buffer<std::int32_t>;

  [[nodiscard]] Ranks compute(const CachedMatrix& input, const Context& context) const;
  [[nodiscard]] static Ranks reorder(const std::shared_ptr<const Ranks>& original,
                                     const CachedMatrix& shuffled, const Context& context);
  bool operator==(const RankRdm&) const = default;

  RdmChoice choice;
};

struct OrderRdm {
  [[nodiscard]] Ordering compute(const CachedMatrix& input, const Context& context) const;
  [[nodiscard]] static Ordering reorder(const std::shared_ptr<const Ordering>& original,
                                        const CachedMatrix& shuffled, const Context& context);
  bool operator==(const OrderRdm&) const = default;

  RdmChoice choice;
};

/// Shared work that fills the inputs' caches. Sorting takes four times the memory of its result,
/// so large RDMs go one at a time, each on all threads.
class RdmRanking {
 public:
  using Reduction = std::variant<RankRdm, OrderRdm>;

  /// For a pair: one input's result, and the other's RDM and its sorting.
  static constexpr double kBytesPerEntry = 20;

  void want(const Reduction& reduction);
  void run(const Grid& grid, const Context& context) const;

 private:
  std::vector<Reduction> wanted_;
};

}  // namespace similis
