// The cost model that chooses between products of columns and tiles of the Gram matrices. It reads
// only shapes, so that `plan` and the run make the same choice.
#pragma once

#include <span>

#include "kernels/kernel.hpp"

namespace similis {

/// The totals over a grid that its costs depend on.
struct GridShape {
  void add_inputs(Shape shape, double count) {
    rows = std::max(rows, real(shape.rows));
    widest = std::max(widest, shape.columns);
    inputs += count;
    columns += count * real(shape.columns);
    column_pairs += count * real(shape.columns) * real(shape.columns) / 2;
  }

  /// Pairs of two different inputs.
  void add_pairs(Shape x, Shape y, double count) {
    pairs += count;
    column_pairs += count * real(x.columns) * real(y.columns);
  }

  double rows = 0;
  size_t widest = 0;
  double inputs = 0;
  double pairs = 0;
  double columns = 0;
  double column_pairs = 0;  ///< within each input, and across each pair
};

/// In multiply-adds of a matrix product, as is `tile_cost`.
double feature_cost(const GridShape& grid);

/// Of one pass over the tiles for this many kernels, with or without the products of the rows.
double tile_cost(const GridShape& grid, size_t kernels, bool with_products);

/// Whether the kernel, which is one of `all` that the grid needs, goes by products of columns.
bool prefers_features(const GridShape& grid, const Kernel& kernel, std::span<const Kernel> all,
                      const Context& context);

}  // namespace similis
