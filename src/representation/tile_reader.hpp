// Reading the tiles of one Gram matrix from the threads of a loop.
#pragma once

#include "representation/gram.hpp"

namespace similis {

template <class T>
class TileReader {
 public:
  /// With `distances`, tiles hold squared distances in place of products.
  TileReader(const Gram<T>& gram, const Tiling& tiling, bool distances, const Context& context)
      : gram_(gram),
        context_(context),
        distances_(distances),
        area_(tiling.area()),
        scratch_(context, area_ + gram.scratch_size(tiling.side())) {}

  static double bytes_per_thread(const Gram<T>& gram, const Tiling& tiling) {
    return real((tiling.area() + gram.scratch_size(tiling.side())) * sizeof(T));
  }

  /// The result is the slot's own, until its next read.
  T* read(const Tile& tile, size_t slot) {
    T* values = scratch_[slot];
    gram_.products(tile, values, values + area_, context_);
    if (distances_) gram_.to_squared_distances(tile, values, context_);
    return values;
  }

 private:
  const Gram<T>& gram_;
  const Context& context_;
  bool distances_;
  size_t area_;
  Scratch<T> scratch_;
};

/// Calls visit(i, j, entry) for the entries of a tile that count.
template <class T, class Visit>
void for_each_entry(const Tile& tile, T* values, const Visit& visit) {
  for (size_t i = 0; i < tile.rows.size; ++i) {
    for (size_t j = tile.upper ? i + 1 : 0; j < tile.columns.size; ++j) {
      visit(tile.rows.begin + i, tile.columns.begin + j, values[i * tile.stride + j]);
    }
  }
}

}  // namespace similis
