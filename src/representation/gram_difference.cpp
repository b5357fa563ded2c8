#include "representation/gram_difference.hpp"

#include "linalg/lapack.hpp"
#include "linalg/serial_blas.hpp"

namespace similis {
namespace {

constexpr size_t kMostQrRows = 1024;

}  // namespace

double squared_gram_difference(const Frame& x, const Frame& y, double weight,
                               const Context& context) {
  const size_t p = x.columns();
  const size_t width = p + y.columns();
  const size_t height = std::clamp<size_t>((size_t{1} << 30U) / (width * width), 8, kMostQrRows);
  const SerialBlas serial(real(width * width * height));
  // [X Y] = QR turns the n × n difference into one between the two halves of R.
  Matrix triangle(width, width, context);
  Buffer<double> chunk(context.budget(), width * height);
  const Range samples{0, x.rows()};
  for (size_t piece = 0; piece < samples.pieces(height); ++piece) {
    context.checkpoint();
    const Range rows = samples.piece(piece, height);
    for (const Frame* frame : {&x, &y}) {
      double* half = &chunk[frame == &x ? 0 : p * height];
      frame->walk({rows, {0, frame->columns()}}, [&](Block block, const double* values,
                                                     simd::Extent extent) {
        double* corner = half + block.columns.begin * height + (block.rows.begin - rows.begin);
        for (size_t j = 0; j < extent.columns; ++j) {
          for (size_t i = 0; i < extent.rows; ++i)
            corner[j * height + i] = values[i * extent.stride + j];
        }
      });
    }
    extend_qr(triangle.begin(), {chunk.data(), width, rows.size, height});
  }
  double total = 0;
  const Range all{0, width};
  for (size_t piece = 0; piece < all.pieces(height); ++piece) {
    context.checkpoint();
    const Range strip = all.piece(piece, height);
    const auto strip_of_gram = [&](Range half) {
      return multiply(transposed(triangle.part(half, strip)), triangle.part(half, all), context);
    };
    const Matrix left = strip_of_gram({0, p});
    const Matrix right = strip_of_gram({p, width - p});
    total += simd::loops().squared_difference(left.begin(), right.begin(), weight, 1, left.size());
  }
  return total;
}

double gram_difference_bytes(const Input& x, const Input& y) {
  const size_t width = x.columns() + y.columns();
  return real(width * (width + kMostQrRows + 2 * std::min(width, kMostQrRows)) * sizeof(double));
}

}  // namespace similis
