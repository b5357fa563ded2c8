#include "representation/cross_product.hpp"

namespace similis {

/// Chunks of rows, one after another, each as panels of all the columns.
template <class T>
struct PackedColumns {
  Buffer<T> panels;
  Buffer<double> squared_row_norms;
};

namespace {

constexpr size_t kChunkRows = 256;
// Rows that are summed in precision T before the sum moves to float64.
constexpr size_t kSpanRows = 16 * kChunkRows;
// A wider strip loses to the cache, a narrower one packs its columns more often.
constexpr size_t kPackedStrip = 192;
constexpr size_t kStreamedStrip = 384;

template <class T>
size_t whole_panels(size_t columns) {
  return round_up(columns, simd::kPanelRows<T>);
}

/// Packs a block that lies within `region`, whose panels start at `panels`.
template <class T>
void deal(Block region, T* panels, Block block, const double* values, simd::Extent extent) {
  const size_t offset = (block.columns.begin - region.columns.begin) * region.rows.size +
                        (block.rows.begin - region.rows.begin) * simd::kPanelRows<T>;
  simd::typed<T>().deal_columns(values, extent, panels + offset, region.rows.size);
}

template <class T>
struct PackColumns {
  Origin origin;
  const ScaledReader* scaled;  ///< used only while computing

  [[nodiscard]] PackedColumns<T> compute(const CachedMatrix& input, const Context& context) const {
    const Block all{{0, input.rows()}, {0, input.columns()}};
    const size_t width = whole_panels<T>(all.columns.size);
    PackedColumns<T> packed{{context.budget(), all.rows.size * width},
                            {context.budget(), all.rows.size, 0.0}};
    scaled->sweep(
        all.columns, context, [&](Block block, const double* values, simd::Extent extent) {
          const Range chunk = all.rows.piece(block.rows.begin / kChunkRows, kChunkRows);
          deal({chunk, all.columns}, &packed.panels[chunk.begin * width], block, values, extent);
          simd::loops().add_squared_norms(values, extent,
                                          &packed.squared_row_norms[block.rows.begin]);
        });
    return packed;
  }
  bool operator==(const PackColumns& other) const { return origin == other.origin; }
};

template <class T>
struct SquaredGramNorm {
  Origin origin;
  const ColumnPanels<T>* panels;  ///< used only while computing
  [[nodiscard]] double compute(const CachedMatrix& /*input*/, const Context& context) const {
    return squared_cross_norm(*panels, *panels, context);
  }
  bool operator==(const SquaredGramNorm& other) const { return origin == other.origin; }
};

template <class T>
simd::TileShape shape_of(const ColumnPanels<T>& x, const ColumnPanels<T>& y, Block tile) {
  return {tile.rows.size, tile.columns.size, whole_panels<T>(tile.columns.size),
          &x == &y && tile.rows == tile.columns};
}

template <class T>
size_t strip_width(const ColumnPanels<T>& x, const ColumnPanels<T>& y) {
  return x.needs_scratch() || y.needs_scratch() ? kStreamedStrip : kPackedStrip;
}

/// One tile of XᵀY. What its shape leaves out, below the diagonal or in the padding, is arbitrary.
template <class T>
Buffer<double> tile_product(const ColumnPanels<T>& x, const ColumnPanels<T>& y, Block tile,
                            const Context& outer) {
  const simd::TileShape shape = shape_of(x, y, tile);
  const Range samples{0, x.scaled().rows()};
  const size_t size = shape.rows * shape.stride;
  const size_t padded_size = whole_panels<T>(shape.rows) * shape.stride;
  const size_t left_size = x.needs_scratch() ? kChunkRows * whole_panels<T>(shape.rows) : 0;
  const size_t right_size = y.needs_scratch() && !shape.upper ? kChunkRows * shape.stride : 0;
  const Context context =
      outer.with_scratch(real((left_size + right_size + padded_size) * sizeof(T)));
  Scratch<T> scratch(context, left_size + right_size);
  const auto multiply_span = [&](size_t index, T* partial, size_t slot) {
    const Range span = samples.piece(index, kSpanRows);
    for (size_t chunk = 0; chunk < span.pieces(kChunkRows); ++chunk) {
      const Range rows = span.piece(chunk, kChunkRows);
      const T* left = x.read({rows, tile.rows}, scratch[slot]);
      const T* right = shape.upper ? left : y.read({rows, tile.columns}, scratch[slot] + left_size);
      simd::typed<T>().dot_products({left, right, rows.size}, shape, chunk > 0, partial);
    }
    context.advance(real(span.size) / real(samples.size));
  };
  if constexpr (std::is_same_v<T, double>) {
    if (samples.pieces(kSpanRows) == 1) {
      Buffer<double> product(context.budget(), padded_size);
      multiply_span(0, product.data(), 0);
      return product;
    }
  }
  Buffer<double> product(context.budget(), size, 0.0);
  context.reduce<T>(samples.pieces(kSpanRows), padded_size, multiply_span,
                    [&](size_t, const T* partial) {
                      simd::typed<T>().accumulate(partial, size, product.data());
                    });
  return product;
}

/// The sum of the squares of one tile of XᵀY.
template <class T>
double squared_tile_norm(const ColumnPanels<T>& x, const ColumnPanels<T>& y, Block tile,
                         const Context& context) {
  const simd::TileShape shape = shape_of(x, y, tile);
  const Buffer<double> product = tile_product(x, y, tile, context);
  double total = (shape.upper ? 2 : 1) * simd::loops().sum_squares(product.data(), shape);
  for (size_t i = 0; i < shape.rows && shape.upper; ++i)
    total += product[i * shape.stride + i] * product[i * shape.stride + i];
  return total;
}

}  // namespace

template <class T>
ColumnPanels<T>::ColumnPanels(const CachedMatrix& input, Origin origin, bool copy,
                              const Context& context)
    : input_(&input),
      origin_(origin),
      scaled_(input, origin, context),
      copy_(copy ? input.get(PackColumns<T>{origin, &scaled_}, context) : nullptr) {}

template <class T>
double ColumnPanels<T>::copy_bytes(const CachedMatrix& input) {
  return real(input.rows() * whole_panels<T>(input.columns()) * sizeof(T));
}

template <class T>
const T* ColumnPanels<T>::read(Block block, T* scratch) const {
  if (copy_) {
    return &copy_->panels[block.rows.begin * whole_panels<T>(scaled_.columns()) +
                          block.columns.begin * block.rows.size];
  }
  scaled_.walk(block, [&](Block part, const double* values, simd::Extent extent) {
    deal(block, scratch, part, values, extent);
  });
  return scratch;
}

template <class T>
std::shared_ptr<const Buffer<double>> ColumnPanels<T>::squared_row_norms(
    const Context& context) const {
  if (copy_) return {copy_, &copy_->squared_row_norms};
  return input_->get(SquaredRowNorms{origin_}, context);
}

template <class T>
double ColumnPanels<T>::squared_gram_norm(const Context& context) const {
  return *input_->get(SquaredGramNorm<T>{origin_, this}, context);
}

template <class T>
double squared_cross_norm(const ColumnPanels<T>& x, const ColumnPanels<T>& y,
                          const Context& context) {
  const size_t strip = strip_width(x, y);
  const Range left{0, x.scaled().columns()};
  const Range right{0, y.scaled().columns()};
  const size_t across = right.pieces(strip);
  const size_t tiles = left.pieces(strip) * across;
  if (tiles == 1) return squared_tile_norm(x, y, {left, right}, context);
  const bool symmetric = &x == &y;
  const Context each = context.split(symmetric ? across * (across + 1) / 2 : tiles);
  double total = 0;
  context.reduce<double>(
      tiles, 1,
      [&](size_t index, double* part, size_t) {
        const size_t a = index / across;
        const size_t b = index % across;
        const double copies = !symmetric || a == b ? 1 : a < b ? 2 : 0;
        *part = copies == 0
                    ? 0
                    : copies * squared_tile_norm(
                                   x, y, {left.piece(a, strip), right.piece(b, strip)}, each);
      },
      [&](size_t, const double* part) { total += *part; });
  return total;
}

template class ColumnPanels<float>;
template class ColumnPanels<double>;
template double squared_cross_norm(const ColumnPanels<float>&, const ColumnPanels<float>&,
                                   const Context&);
template double squared_cross_norm(const ColumnPanels<double>&, const ColumnPanels<double>&,
                                   const Context&);

template <class T>
ColumnPanels<T> column_panels(const CachedMatrix& input, Origin origin, const Context& context) {
  // A large input that is only one strip wide would be read once from its copy, too.
  constexpr double kSmallCopy = 64e6;
  const double bytes = ColumnPanels<T>::copy_bytes(input);
  const bool pays = bytes < kSmallCopy || input.columns() > kStreamedStrip;
  return {input, origin, pays && context.affords(2 * bytes), context};
}

template <class T>
Matrix cross_product(const ColumnPanels<T>& x, const ColumnPanels<T>& y, Range columns,
                     const Context& context) {
  const size_t strip = strip_width(x, y);
  const Range rows{0, x.scaled().columns()};
  const size_t across = columns.pieces(strip);
  const size_t tiles = rows.pieces(strip) * across;
  Matrix product = Matrix::unfilled(rows.size, columns.size, context);
  const Context each = context.split(tiles);
  const ColumnPanels<T> other = y;  // two objects, so that a tile is never taken as symmetric
  context.for_each(tiles, [&](size_t index, size_t) {
    const Block tile{rows.piece(index / across, strip), columns.piece(index % across, strip)};
    const Buffer<double> values = tile_product(x, other, tile, each);
    for (size_t i = 0; i < tile.rows.size; ++i) {
      std::copy_n(&values[i * whole_panels<T>(tile.columns.size)], tile.columns.size,
                  &product(tile.rows.begin + i, tile.columns.begin - columns.begin));
    }
  });
  return product;
}

template ColumnPanels<float> column_panels(const CachedMatrix&, Origin, const Context&);
template ColumnPanels<double> column_panels(const CachedMatrix&, Origin, const Context&);
template Matrix cross_product(const ColumnPanels<float>&, const ColumnPanels<float>&, Range,
                              const Context&);
template Matrix cross_product(const ColumnPanels<double>&, const ColumnPanels<double>&, Range,
                              const Context&);

double cross_norm_bytes(size_t columns) {
  const size_t width = std::min(whole_panels<float>(columns), kStreamedStrip);
  return real(2 * (kChunkRows + width) * width * sizeof(double));
}

}  // namespace similis
