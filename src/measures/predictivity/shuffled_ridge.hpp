// Ridge with a chosen penalty, for the shuffled targets of a permutation test. Each penalty's error
// is a fixed matrix's product with the targets' Gram matrix, and its prediction is a fixed matrix
// times the targets. A draw only puts the rows of those in another order.
#pragma once

#include <optional>

#include "measures/predictivity/statistic.hpp"
#include "representation/split.hpp"

namespace similis {

/// Whether Y is shuffled, and the matrices fit and are repaid within a few dozen draws.
bool suits_shuffled_ridge(const CachedMatrix& x, const CachedMatrix& y,
                          const std::vector<Split>& splits, const Context& context);

/// Empty if the errors are too small to be told from their rounding.
std::optional<Prediction> predict_shuffled(const CachedMatrix& x, const DecomposeSplit& split,
                                           const CachedMatrix& y, const Targets& targets,
                                           const Context& context);

}  // namespace similis
