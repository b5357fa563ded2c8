#include "representation/gram.hpp"

#include <cmath>

namespace similis {

template <class T>
struct GramData {
  Buffer<double> diagonal;
  Buffer<T> norms;     ///< the diagonal again, padded for whole vectors
  Buffer<T> panels;    ///< Storage::packed
  Buffer<T> products;  ///< Storage::whole: the tiles of a Tiling, one after another
};

namespace {

// Features packed at a time when rows are not kept.
constexpr size_t kStreamDepth = 512;

// A squared distance below this share of the two squared norms is taken from differences instead.
template <class T>
constexpr T kDoubt = std::is_same_v<T, float> ? 0x1p-8 : 0x1p-16;

size_t padded(size_t rows) { return round_up(rows, simd::kPanelRows<float>); }

size_t slab_depth(size_t rows, size_t columns) {
  constexpr size_t kSlabEntries = size_t{1} << 19U;
  return std::min(columns, round_up(kSlabEntries / padded(rows) + 1, kStreamDepth));
}

template <class T>
auto multiplier(RowProduct product) {
  return product.max ? simd::typed<T>().max_products : simd::typed<T>().dot_products;
}

/// A visitor that packs the rows of a region.
template <class T>
auto packer(Block region, T* panels) {
  constexpr size_t kRows = simd::kPanelRows<T>;
  const size_t depth = region.columns.size;
  return [=](Block block, const double* values, simd::Extent extent) {
    for (size_t i = 0; i < extent.rows; i += kRows) {
      T* panel = panels + (block.rows.begin + i - region.rows.begin) * depth +
                 (block.columns.begin - region.columns.begin) * kRows;
      const simd::Extent part{std::min(kRows, extent.rows - i), extent.columns, extent.stride};
      simd::typed<T>().interleave(values + i * extent.stride, part, panel);
    }
  };
}

template <class T>
struct PrepareGram {
  RowProduct product;
  Storage storage;
  double scale;

  [[nodiscard]] GramData<T> compute(const CachedMatrix& input, const Context& context) const {
    const size_t n = input.rows();
    GramData<T> data{{context.budget(), n, 0.0}, {context.budget(), padded(n), 0}, {}, {}};
    const ScaledReader scaled(input, product.origin, context);
    const Range features{0, input.columns()};
    if (input.kind() == Kind::kernel) {
      for (size_t i = 0; i < n; ++i) {
        input.reader()->read({{i, 1}, {i, 1}}, &data.diagonal[i], 1);
        data.diagonal[i] = data.diagonal[i] * scale * scale;
      }
    } else if (storage == Storage::packed) {
      data.panels = {context.budget(), padded(n) * features.size};
      sweep(scaled, features, data, context, packer({{0, n}, features}, data.panels.data()));
    } else if (storage == Storage::whole) {
      multiply_all(scaled, data, context);
    } else if (input.kind() == Kind::features) {
      sweep(scaled, features, data, context, [](auto...) {});
    }
    std::copy(data.diagonal.begin(), data.diagonal.end(), data.norms.begin());
    return data;
  }

  /// Visits some columns, and folds them into the diagonal while they are in the cache.
  template <class Visit>
  void sweep(const ScaledReader& scaled, Range columns, GramData<T>& data, const Context& context,
             const Visit& visit) const {
    scaled.sweep(columns, context, [&](Block block, const double* values, simd::Extent extent) {
      visit(block, values, extent);
      double* diagonal = &data.diagonal[block.rows.begin];
      if (!product.max) return simd::loops().add_squared_norms(values, extent, diagonal);
      for (size_t i = 0; i < extent.rows; ++i, values += extent.stride) {
        for (size_t j = 0; j < extent.columns; ++j)
          diagonal[i] = std::max(diagonal[i], values[j] * values[j]);
      }
    });
  }

  /// Slabs of features are packed one after another, so a wide input is never copied whole.
  void multiply_all(const ScaledReader& scaled, GramData<T>& data, const Context& context) const {
    const size_t n = scaled.rows();
    const Range features{0, scaled.columns()};
    const size_t depth = slab_depth(n, features.size);
    const Tiling stored(n, kTileSide);
    const Tiling work(n,
                      n > 4 * kTileSide ? kTileSide : simd::kTileUnit);  // tasks enough for small n
    data.products = {context.budget(), stored.count() * stored.area()};
    Buffer<T> panels(context.budget(), padded(n) * depth);
    for (size_t slab = 0; slab < features.pieces(depth); ++slab) {
      if (slab > 0) context.checkpoint();
      const Range columns = features.piece(slab, depth);
      sweep(scaled, columns, data, context, packer({{0, n}, columns}, panels.data()));
      context.for_each(work.count(), [&](size_t index, size_t) {
        Tile tile = work[index];
        tile.stride = stored.side();
        multiplier<T>(product)({&panels[tile.rows.begin * columns.size],
                                &panels[tile.columns.begin * columns.size], columns.size},
                               tile.shape(), slab > 0,
                               &data.products[stored_offset(tile, stored.side())]);
        context.advance(real(columns.size) / real(features.size * work.count()));
      });
    }
  }

  static size_t stored_offset(const Tile& tile, size_t side) {
    const size_t strip = tile.columns.begin / side;
    const size_t index = strip * (strip + 1) / 2 + tile.rows.begin / side;
    return (index * side + tile.rows.begin % side) * side + tile.columns.begin % side;
  }

  bool operator==(const PrepareGram&) const = default;
};

}  // namespace

Tile Tiling::operator[](size_t index) const {
  const auto strip = static_cast<size_t>((std::sqrt(8 * real(index) + 1) - 1) / 2);
  Tile tile = whole_tile(index - strip * (strip + 1) / 2, strip);
  tile.upper = tile.rows == tile.columns;
  return tile;
}

template <class T>
Gram<T>::Gram(const CachedMatrix& input, RowProduct product, Storage storage,
              const Context& context)
    : input_(&input),
      product_(product),
      storage_(input.kind() == Kind::features ? storage : Storage::none),
      scaled_(input, product.origin, context),
      scale_(input.kind() == Kind::features
                 ? scaled_.scale()
                 : unit_scale(std::sqrt(input.get(SummariseColumns{}, context)->magnitude))),
      data_(input.get(PrepareGram<T>{product, storage_, scale_}, context)) {}

template <class T>
double Gram<T>::bytes(const CachedMatrix& input, Storage storage) {
  if (storage == Storage::none || input.kind() != Kind::features) return 0;
  const double row_bytes = real(padded(input.rows()) * sizeof(T));
  if (storage == Storage::packed) return row_bytes * real(input.columns());
  const Tiling tiling(input.rows(), kTileSide);
  return real(tiling.count() * tiling.area() * sizeof(T)) +
         row_bytes * real(slab_depth(input.rows(), input.columns()));
}

template <class T>
Storage Gram<T>::storage_for_one_pass(const CachedMatrix& input, const Context& context) {
  const double packed = bytes(input, Storage::packed);
  const double whole = bytes(input, Storage::whole);
  if (whole < packed && context.affords(whole)) return Storage::whole;
  return context.affords(1.25 * packed) ? Storage::packed : Storage::none;
}

template <class T>
std::span<const double> Gram<T>::diagonal() const {
  return {data_->diagonal.data(), data_->diagonal.size()};
}

template <class T>
size_t Gram<T>::scratch_size(size_t side) const {
  const bool streams = storage_ == Storage::none && input_->kind() == Kind::features;
  return streams ? 2 * side * std::min(kStreamDepth, scaled_.columns()) : 0;
}

template <class T>
void Gram<T>::products(const Tile& tile, T* out, T* scratch, const Context& context) const {
  const size_t p = scaled_.columns();
  if (storage_ == Storage::packed) {
    const T* panels = data_->panels.data();
    multiplier<T>(product_)({panels + tile.rows.begin * p, panels + tile.columns.begin * p, p},
                            tile.shape(), false, out);
  } else if (storage_ == Storage::whole) {
    const size_t side = Tiling(scaled_.rows(), kTileSide).side();
    const T* stored = &data_->products[PrepareGram<T>::stored_offset(tile, side)];
    for (size_t i = 0; i < tile.rows.size; ++i) {
      std::copy_n(stored + i * side, tile.columns.size, out + i * tile.stride);
    }
  } else if (input_->kind() == Kind::features) {
    stream(tile, out, scratch, context);
  } else {
    read_precomputed(tile, out);
  }
}

template <class T>
void Gram<T>::stream(const Tile& tile, T* out, T* scratch, const Context& context) const {
  const Range features{0, scaled_.columns()};
  for (size_t piece = 0; piece < features.pieces(kStreamDepth); ++piece) {
    if (piece > 0) context.checkpoint();
    const Range columns = features.piece(piece, kStreamDepth);
    T* right = tile.rows == tile.columns ? scratch : scratch + tile.stride * columns.size;
    scaled_.walk({tile.rows, columns}, packer({tile.rows, columns}, scratch));
    if (right != scratch)
      scaled_.walk({tile.columns, columns}, packer({tile.columns, columns}, right));
    multiplier<T>(product_)({scratch, right, columns.size}, tile.shape(), piece > 0, out);
  }
}

template <class T>
void Gram<T>::read_precomputed(const Tile& tile, T* out) const {
  const double factor = input_->kind() == Kind::rdm ? -scale_ / 2 : scale_;
  std::array<double, kTileSide> row{};
  for (size_t i = 0; i < tile.rows.size; ++i, out += tile.stride) {
    input_->reader()->read({{tile.rows.begin + i, 1}, tile.columns}, row.data(), kTileSide);
    for (size_t j = 0; j < tile.columns.size; ++j)
      out[j] = static_cast<T>(row[j] * scale_ * factor);
  }
}

template <class T>
void Gram<T>::to_squared_distances(const Tile& tile, T* values, const Context& context) const {
  const bool has_rows = input_->kind() == Kind::features;
  const T* norms = data_->norms.data();
  if (!simd::typed<T>().squared_distances(values, tile.shape(), norms + tile.rows.begin,
                                          norms + tile.columns.begin, has_rows ? kDoubt<T> : 0)) {
    return;
  }
  for (size_t i = 0; i < tile.rows.size; ++i, values += tile.stride) {
    if (scaled_.columns() > 16 * kStreamDepth) context.checkpoint();
    for (size_t j = 0; j < tile.columns.size; ++j) {
      if (values[j] >= 0) continue;
      values[j] =
          has_rows ? static_cast<T>(squared_distance(tile.rows.begin + i, tile.columns.begin + j))
                   : 0;
    }
  }
}

template <class T>
double Gram<T>::squared_distance(size_t i, size_t j) const {
  alignas(64) std::array<double, kBlockColumns> a;
  alignas(64) std::array<double, kBlockColumns> b;
  const Range features{0, scaled_.columns()};
  double total = 0;
  for (size_t piece = 0; piece < features.pieces(kBlockColumns); ++piece) {
    const Range columns = features.piece(piece, kBlockColumns);
    // Read without centring: centring would round the very digits in which the rows differ.
    input_->reader()->read({{i, 1}, columns}, a.data(), kBlockColumns);
    input_->reader()->read({{j, 1}, columns}, b.data(), kBlockColumns);
    total += simd::loops().squared_difference(a.data(), b.data(), 1, scale_, columns.size);
  }
  return total;
}

template class Gram<float>;
template class Gram<double>;

}  // namespace similis
