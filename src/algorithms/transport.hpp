// Exact optimal transport between equal masses on the rows and equal masses on the columns.
#pragma once

#include "linalg/matrix.hpp"

namespace similis {

struct Shipment {
  size_t row;
  size_t column;
  double mass;
};

/// The plan of total mass 1 with the largest gain, for gains of about 1 or less, by the network
/// simplex method. It has fewer shipments than there are rows and columns.
std::vector<Shipment> best_transport(const Matrix& gains, const Context& context);

/// The same if only `mass`, in (0, 1], is shipped, and no row or column takes more than its equal
/// share of 1. The masses are given as shares of `mass`, so they still add up to 1. The gains must
/// lie between −1 and 1.
std::vector<Shipment> best_partial_transport(const Matrix& gains, double mass,
                                             const Context& context);

}  // namespace similis
