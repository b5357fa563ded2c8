// Chains of rules that lead from one name to another. The rules come from the scorings and from the
// families' declared relations.
#pragma once

#include "measures/function.hpp"

namespace similis {

/// One rule, applied: the new measure is after(old(before(X), before(Y))).
struct Link {
  MeasurePtr result;
  ValueMap after;  ///< its `rule` describes the whole link
  std::function<Table(const MatrixView&)> before = nullptr;

  [[nodiscard]] InputFacts facts(const MatrixView& x, const MatrixView& y) const;
};

using Chain = std::vector<Link>;

/// The shortest chain to each name that can be reached. Kernels and reductions are endless, so only
/// those of `towards` are tried.
std::vector<Chain> closure(const MeasurePtr& from, const std::vector<MeasurePtr>& towards);

/// The shortest chain between two names, if there is one. It is empty if they are the same.
std::optional<Chain> find_chain(const MeasurePtr& from, const MeasurePtr& to);

/// The function that computes the chain's last name, from one that computes the name before it.
PairFunction apply_chain(const Chain& chain, PairFunction function);

}  // namespace similis
