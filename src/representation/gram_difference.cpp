#include "representation/gram_difference.hpp"

#include "linalg/lapack.hpp"
#include "linalg/serial_blas.hpp"
#include "representation/triangle.hpp"

namespace similis {

double squared_gram_difference(const ScaledReader& x, const ScaledReader& y, double weight,
                               const Context& context) {
  const size_t p = x.columns();
  const size_t width = p + y.columns();
  const size_t height =
      std::clamp<size_t>((size_t{1} << 30U) / (width * width), 8, kWidestTriangleStrip);
  const SerialBlas serial(real(width * width * height));
  // [X Y] = QR turns the n × n difference into one between the two halves of R.
  const Matrix triangle = stacked_triangle({transpose(unowned(x)), transpose(unowned(y))}, context);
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

double gram_difference_bytes(const CachedMatrix& x, const CachedMatrix& y) {
  const size_t width = x.columns() + y.columns();
  return real(width * (width + kWidestTriangleStrip + 2 * std::min(width, kWidestTriangleStrip)) *
              sizeof(double));
}

}  // namespace similis
