#include "representation/cross_product.hpp"

#include "linalg/serial_blas.hpp"

namespace similis {
namespace {

// One product is at most kChunkRows × kStripColumns², which BLAS runs at full speed and finishes
// soon enough for Ctrl-C.
constexpr size_t kChunkRows = 1024;
constexpr size_t kStripColumns = 1024;

template <class T>
auto writer(T* out, Block region) {
  return [=](Block block, const double* values, simd::Extent extent) {
    const size_t offset = (block.rows.begin - region.rows.begin) * region.columns.size +
                          (block.columns.begin - region.columns.begin);
    simd::typed<T>().narrow(values, extent, out + offset, region.columns.size);
  };
}

template <class T>
struct CopyFrame {
  Origin origin;
  [[nodiscard]] Buffer<T> compute(const Input& input, const Context& context) const {
    Buffer<T> copy(context.budget(), input.rows() * input.columns());
    const Block all{{0, input.rows()}, {0, input.columns()}};
    Frame(input, origin, context).sweep(all.columns, context, writer(copy.data(), all));
    return copy;
  }
  bool operator==(const CopyFrame&) const = default;
};

/// The sum of the squares of one block of XᵀY.
template <class T>
double squared_block_norm(const FeatureBlocks<T>& x, const FeatureBlocks<T>& y, Block block,
                          const Context& outer) {
  const bool on_diagonal = &x == &y && block.rows == block.columns;
  const Range samples{0, x.frame().rows()};
  const size_t chunks = samples.pieces(kChunkRows);
  const size_t size = block.rows.size * block.columns.size;
  const size_t height = std::min(samples.size, kChunkRows);
  const size_t left_size = x.needs_scratch() ? height * block.rows.size : 0;
  const size_t right_size = y.needs_scratch() && !on_diagonal ? height * block.columns.size : 0;
  const Context context = outer.with_scratch(real((left_size + right_size + size) * sizeof(T)));
  Scratch<T> scratch(context, left_size + right_size);
  Buffer<double> product(context.budget(), size, 0.0);
  context.reduce<T>(
      chunks, size,
      [&](size_t chunk, T* partial, size_t slot) {
        const Range rows = samples.piece(chunk, kChunkRows);
        const Dense<const T> left = x.read({rows, block.rows}, scratch[slot]);
        if (on_diagonal) {
          std::fill_n(partial, size, 0);
          transpose_times_itself(left, partial);
        } else {
          transpose_times(left, y.read({rows, block.columns}, scratch[slot] + left_size), partial);
        }
        context.advance(1 / real(chunks));
      },
      [&](size_t, const T* partial) { simd::typed<T>().accumulate(partial, size, product.data()); });
  double total = simd::typed<double>().dot(product.data(), product.data(), size);
  if (on_diagonal) {
    total *= 2;
    for (size_t i = 0; i < size; i += block.rows.size + 1) total -= product[i] * product[i];
  }
  return total;
}

}  // namespace

template <class T>
FeatureBlocks<T>::FeatureBlocks(const Input& input, Origin origin, bool copy, const Context& context)
    : frame_(input, origin, context), copy_(copy ? input.get(CopyFrame<T>{origin}, context) : nullptr) {}

template <class T>
Dense<const T> FeatureBlocks<T>::read(Block block, T* scratch) const {
  if (copy_) {
    const T* corner = &(*copy_)[block.rows.begin * frame_.columns() + block.columns.begin];
    return {corner, block.rows.size, block.columns.size, frame_.columns()};
  }
  frame_.walk(block, writer(scratch, block));
  return {scratch, block.rows.size, block.columns.size, block.columns.size};
}

template <class T>
double squared_cross_norm(const FeatureBlocks<T>& x, const FeatureBlocks<T>& y, const Context& context) {
  const Range left{0, x.frame().columns()};
  const Range right{0, y.frame().columns()};
  const bool symmetric = &x == &y;
  const size_t strips = left.pieces(kStripColumns);
  const size_t blocks = symmetric ? strips * (strips + 1) / 2 : strips * right.pieces(kStripColumns);
  double total = 0;
  for (size_t a = 0; a < strips; ++a) {
    for (size_t b = symmetric ? a : 0; b < right.pieces(kStripColumns); ++b) {
      if (b > 0) context.checkpoint();
      const Block block{left.piece(a, kStripColumns), right.piece(b, kStripColumns)};
      total += (symmetric && a != b ? 2 : 1) * squared_block_norm(x, y, block, context.step(1 / real(blocks)));
    }
  }
  return total;
}

template class FeatureBlocks<float>;
template class FeatureBlocks<double>;
template double squared_cross_norm(const FeatureBlocks<float>&, const FeatureBlocks<float>&, const Context&);
template double squared_cross_norm(const FeatureBlocks<double>&, const FeatureBlocks<double>&, const Context&);

double cross_norm_bytes(const Input& input) {
  const size_t width = std::min(input.columns(), kStripColumns);
  return real(2 * (std::min(input.rows(), kChunkRows) + width) * width * sizeof(double));
}

double squared_gram_difference(const Frame& x, const Frame& y, double weight,
                               const Context& context) {
  const size_t p = x.columns();
  const size_t width = p + y.columns();
  const size_t height = std::clamp<size_t>((size_t{1} << 30U) / (width * width), 8, kChunkRows);
  const SerialBlas serial(real(width * width * height));
  // [X Y] = QR turns the n × n difference into one between the two halves of R.
  Buffer<double> triangle(context.budget(), width * width, 0.0);
  Buffer<double> chunk(context.budget(), width * height);
  const Range samples{0, x.rows()};
  for (size_t piece = 0; piece < samples.pieces(height); ++piece) {
    context.checkpoint();
    const Range rows = samples.piece(piece, height);
    for (const Frame* frame : {&x, &y}) {
      double* half = &chunk[frame == &x ? 0 : p * height];
      frame->walk({rows, {0, frame->columns()}}, [&](Block block, const double* values, simd::Extent extent) {
        double* corner = half + block.columns.begin * height + (block.rows.begin - rows.begin);
        for (size_t j = 0; j < extent.columns; ++j) {
          for (size_t i = 0; i < extent.rows; ++i) corner[j * height + i] = values[i * extent.stride + j];
        }
      });
    }
    extend_qr(triangle.data(), {chunk.data(), width, rows.size, height});
  }
  double total = 0;
  const Range all{0, width};
  for (size_t piece = 0; piece < all.pieces(height); ++piece) {
    context.checkpoint();
    const Range strip = all.piece(piece, height);
    Buffer<double> other(context.budget(), strip.size * width);
    const auto multiply = [&](Range half, double* out) {
      const double* factor = &triangle[half.begin * width];
      transpose_times<double>({factor + strip.begin, half.size, strip.size, width},
                              {factor, half.size, width, width}, out);
    };
    multiply({0, p}, chunk.data());
    multiply({p, width - p}, other.data());
    total += simd::loops().squared_difference(chunk.data(), other.data(), weight, 1, other.size());
  }
  return total;
}

double gram_difference_bytes(const Input& x, const Input& y) {
  const size_t width = x.columns() + y.columns();
  return real(width * (width + 2 * std::min(width, kChunkRows)) * sizeof(double));
}

}  // namespace similis
