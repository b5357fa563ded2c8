// Pearson correlations between the columns of two inputs.
#pragma once

#include "representation/cross_product.hpp"

namespace similis {

/// An input's columns, centred and of length 1; a constant one is 0.
struct Units {
  CachedMatrixPtr columns;
  std::vector<bool> varies;

  [[nodiscard]] std::vector<size_t> varying() const;
};

Units units_of(const CachedMatrix& input, const Context& context);

/// Throws Undefined if every column is constant.
Units varying_units(const CachedMatrix& input, const Context& context);

Matrix correlations(const Units& x, const Units& y, const Context& context);

/// For each column of one input, its best among those of the other.
struct BestMatches {
  std::vector<double> correlations;
  std::vector<size_t> partners;  ///< the lowest on a tie

  void offer(size_t own, size_t partner, double correlation);
};

struct MatchesBothWays {
  BestMatches of_x;
  BestMatches of_y;
};

/// Works in strips, so the p × q correlations are never all held. With
/// `among_varying`, a constant column is nobody's partner.
MatchesBothWays best_matches(const Units& x, const Units& y, bool among_varying,
                             const Context& context);

}  // namespace similis
