// How near the rows of an input are to each other: the keys by which neighbours are ordered.
#pragma once

#include <functional>

#include "algorithms/rounding.hpp"
#include "representation/tile_reader.hpp"

namespace similis {

enum class Nearness { inner_product, cosine, euclidean };

/// What is measured for a nearness of an input's rows.
struct MeasuredRows {
  /// Throws Undefined.
  MeasuredRows(const CachedMatrix& input, Nearness nearness, const Context& context);

  [[nodiscard]] bool by_distances() const { return nearness == Nearness::euclidean; }

  CachedMatrix rows;  ///< with a cache of its own, so that its products are not kept
  Nearness nearness;  ///< the cosine only for a precomputed kernel
};

/// Turns a tile of products into cosines, in place.
template <class T>
void to_cosines(const Tile& tile, T* products, std::span<const double> squared_norms) {
  for_each_entry(tile, products, [squared_norms](size_t i, size_t j, T& key) {
    key = static_cast<T>(key / std::sqrt(squared_norms[i] * squared_norms[j]));
  });
}

/// Their products in float64, and how far rounding moves each row's keys.
struct MeasuredProducts {
  /// Throws Undefined, blaming `input`.
  MeasuredProducts(const CachedMatrix& input, const MeasuredRows& points, Storage storage,
                   const Context& context);

  Gram<double> gram;
  std::function<Rounding(size_t row)> rounding;
};

/// How far each row is from every row, a strip of rows at a time: squared distances, or negated
/// products or cosines, in some unit. A row is infinitely far from itself.
class Remoteness {
 public:
  static constexpr size_t kStripRows = simd::kTileUnit;

  /// The input must outlive it. Throws Undefined.
  Remoteness(const CachedMatrix& input, Nearness nearness, const Context& context);
  Remoteness(const Remoteness&) = delete;
  Remoteness& operator=(const Remoteness&) = delete;

  /// The entries from one row of a strip to the next; whole vectors may be read.
  static size_t stride(size_t rows) { return round_up(rows, simd::kPanelRows<double>); }
  static double strip_bytes(size_t rows) {
    return real(kStripRows * stride(rows) * sizeof(double));
  }

  [[nodiscard]] Rounding rounding(size_t row) const { return products_.rounding(row); }

  /// Writes the rows from strip · kStripRows on.
  void read(size_t strip, double* out, const Context& context) const;

 private:
  MeasuredRows points_;
  MeasuredProducts products_;
};

/// Throws Undefined if all rows are equal.
void require_nearer_rows(const CachedMatrix& input, const Context& context);

}  // namespace similis
