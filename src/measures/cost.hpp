// Estimates the memory and the operations that a measure takes for one pair, from shapes alone.
#pragma once

#include <similis/compare.hpp>

#include "kernels/route_costs.hpp"

namespace similis {

class SharedWork;

/// The call that a pair is part of, since a route may be chosen for the whole grid.
struct CallShape {
  GridShape grid;
  const SharedWork* shared;  ///< what its measures have asked for; null if only the bytes matter
  const Context& context;
};

/// One pair's sizes, and the costs of the routes that several families share.
struct PairShape {
  PairShape(Shape x, Shape y, const CallShape& call)
      : n(real(std::max(x.rows, y.rows))), p(real(x.columns)), q(real(y.columns)), call(call) {
    alone.add_inputs(x, 1);
    alone.add_inputs(y, 1);
    alone.add_pairs(x, y, 1);
  }

  [[nodiscard]] Cost one_pass() const { return {"a pass over each input", 0, 4 * n * (p + q)}; }

  /// XᵀY, of which `copies` are held.
  [[nodiscard]] Cost columns(double copies) const {
    return {"products of columns", copies * p * q * sizeof(double), n * (p * q + 8 * (p + q))};
  }

  /// A pass over the tiles of both Gram matrices, which keeps this many bytes for each row.
  [[nodiscard]] Cost tiles(double bytes_per_row) const {
    return {"tiles of the Gram matrices", bytes_per_row * n, tile_cost(alone, 1, true)};
  }

  [[nodiscard]] Cost whole_rdms(double bytes_per_entry) const {
    return {"whole RDMs", bytes_per_entry * n * (n - 1) / 2, n * n / 2 * (p + q + 400)};
  }

  /// An SVD of X, and with `both` one of Y too.
  [[nodiscard]] Cost svds(bool both) const {
    const double widest = both ? std::max(p, q) : p;
    const double side = std::min(n, widest);
    const auto one = [this](double width) {
      return std::min(n, width) * (2 * n * width + 8 * std::min(n, width) * std::min(n, width));
    };
    return {both ? "an SVD of each input" : "an SVD of X", svd_bytes(n, widest),
            one(p) + (both ? one(q) : 0) + n * side * std::min(n, q)};
  }

  static double svd_bytes(double rows, double columns) {
    const double side = std::min(rows, columns);
    return std::max(2 * rows * (columns > 2 * rows ? side : columns), 3 * side * side) *
           sizeof(double);
  }

  /// The singular values of XᵀY; a wide input is narrowed first.
  [[nodiscard]] Cost cross_svd() const {
    if (std::max(p, q) > n)
      return {svds(true).route, 3 * n * n * sizeof(double), svds(true).operations};
    Cost cost = columns(2);
    cost.operations += 8 * p * q * std::min(p, q);
    return cost;
  }

  double n;
  double p;
  double q;
  GridShape alone;  ///< the pair as a grid of its own
  const CallShape& call;
};

}  // namespace similis
