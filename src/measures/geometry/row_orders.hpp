// Each row of an input's RDM as an ordering, without its entry on the diagonal.
#pragma once

#include "algorithms/kendall.hpp"
#include "measures/geometry/rdm_choice.hpp"
#include "representation/nearness.hpp"

namespace similis {

/// Orders the rows a strip at a time. Only the Poisson RDM is held whole.
class RowOrderer {
 public:
  /// The input must outlive it. Throws Undefined.
  RowOrderer(const RdmChoice& choice, const CachedMatrix& input, const Context& context);

  /// Writes the orderings of the rows from strip · Remoteness::kStripRows on.
  void order(size_t strip, Ordering* out, const Context& context) const;

 private:
  size_t rows_;
  CachedMatrixPtr points_;
  std::optional<Remoteness> remoteness_;               ///< of the points
  std::shared_ptr<const rdm::Dissimilarities> whole_;  ///< if there are no points
  Rounding rounding_;
};

/// The orderings of all rows.
struct OrderRows {
  using Orders = std::vector<Ordering>;
  static constexpr double kBytesPerEntry = sizeof(std::uint32_t);
  static constexpr bool kOfBoth = true;

  [[nodiscard]] Orders compute(const CachedMatrix& input, const Context& context) const;
  [[nodiscard]] static Orders reorder(const std::shared_ptr<const Orders>& original,
                                      const CachedMatrix& shuffled, const Context& context);
  bool operator==(const OrderRows&) const = default;

  RdmChoice choice;
};

}  // namespace similis
