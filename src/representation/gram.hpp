// An input's n × n matrix of products between rows, served a tile at a time.
#pragma once

#include <span>

#include "representation/scaled_reader.hpp"

namespace similis {

/// The side of a tile, unless memory asks for a half or a quarter.
inline constexpr size_t kTileSide = 192;

struct RowProduct {
  Origin origin = Origin::mean;
  bool max = false;  ///< the largest product of two entries in a column, in place of their sum
  bool operator==(const RowProduct&) const = default;
};

/// What is kept between tiles. All three give the same bits.
enum class Storage {
  none,    ///< each tile reads and packs its rows again
  packed,  ///< the rows, centred and packed: np numbers
  whole,   ///< the products on and above the diagonal: n²/2 numbers
};

/// A square of the n × n matrix, held with `stride` entries to a row.
struct Tile {
  Range rows;
  Range columns;
  size_t stride;
  /// Whether only the entries above the diagonal of the matrix are wanted.
  bool upper;

  [[nodiscard]] simd::TileShape shape() const { return {rows.size, columns.size, stride, upper}; }
};

/// The tiles on and above the diagonal.
class Tiling {
 public:
  Tiling(size_t samples, size_t side)
      : samples_{0, samples}, side_(std::min(side, round_up(samples, simd::kPanelRows<float>))) {}

  [[nodiscard]] size_t side() const { return side_; }
  [[nodiscard]] size_t area() const { return side_ * side_; }
  [[nodiscard]] size_t strips() const { return samples_.pieces(side_); }
  [[nodiscard]] size_t count() const { return strips() * (strips() + 1) / 2; }
  [[nodiscard]] Tile operator[](size_t index) const;
  /// Any tile, with all of its entries. Storage::whole cannot serve these.
  [[nodiscard]] Tile whole_tile(size_t row_strip, size_t column_strip) const {
    return {samples_.piece(row_strip, side_), samples_.piece(column_strip, side_), side_, false};
  }

 private:
  Range samples_;
  size_t side_;
};

template <class T>
struct GramData;

/// A precomputed kernel is served as it is, and an RDM D as −D/2: both give the same distances and
/// the same centred matrix as the rows behind them would.
template <class T>
class Gram {
 public:
  Gram(const CachedMatrix& input, RowProduct product, Storage storage, const Context& context);

  /// The memory that `storage` takes.
  static double bytes(const CachedMatrix& input, Storage storage);

  /// For reading each tile once.
  static Storage storage_for_one_pass(const CachedMatrix& input, const Context& context);

  [[nodiscard]] const CachedMatrix& input() const { return *input_; }
  [[nodiscard]] Storage storage() const { return storage_; }
  /// The factor on the rows: products and squared distances carry its square.
  [[nodiscard]] double scale() const { return scale_; }
  [[nodiscard]] std::span<const double> diagonal() const;

  /// The entries of T that `products` needs as scratch.
  [[nodiscard]] size_t scratch_size(size_t side) const;

  void products(const Tile& tile, T* out, T* scratch, const Context& context) const;

  /// Turns a tile of products into squared distances, in place. Equal rows give exactly 0.
  void to_squared_distances(const Tile& tile, T* values, const Context& context) const;

 private:
  void stream(const Tile& tile, T* out, T* scratch, const Context& context) const;
  void read_precomputed(const Tile& tile, T* out) const;
  [[nodiscard]] double squared_distance(size_t i, size_t j) const;

  const CachedMatrix* input_;
  RowProduct product_;
  Storage storage_;
  ScaledReader scaled_;
  double scale_;
  std::shared_ptr<const GramData<T>> data_;
};

}  // namespace similis
