// The best one-to-one matching of two inputs' columns.
#pragma once

#include "algorithms/assignment.hpp"
#include "measures/measure.hpp"
#include "representation/scaled_reader.hpp"
#include "support/cosine.hpp"

namespace similis {

struct ColumnMatch {
  Cosine cosine;  ///< between the matched inputs, padded with zeros; 0 if one is zero
  double x_norm;  ///< in the input's own units
  double y_norm;
};

/// Maximises the sum of the matched columns' products, and shows the matching in `cell`'s details.
ColumnMatch match_columns(const CachedMatrix& x, const CachedMatrix& y, Origin origin,
                          const Cell& cell, const Context& context);

}  // namespace similis
