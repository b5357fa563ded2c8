#include "representation/triangle.hpp"

#include "linalg/lapack.hpp"

namespace similis {

Matrix stacked_triangle(const std::vector<BlockReaderPtr>& parts, const Context& context) {
  size_t size = 0;
  for (const BlockReaderPtr& part : parts) size += part->rows();
  const size_t width =
      std::clamp<size_t>((size_t{1} << 30U) / (size * size), 8, kWidestTriangleStrip);
  Matrix triangle(size, size, context);
  Buffer<double> strip(context.budget(), size * width);
  const Range all{0, parts.front()->columns()};
  for (size_t piece = 0; piece < all.pieces(width); ++piece) {
    context.checkpoint();
    const Range columns = all.piece(piece, width);
    double* next = strip.data();
    for (const BlockReaderPtr& part : parts) {
      part->read({{0, part->rows()}, columns}, next, width);
      next += part->rows() * width;
    }
    extend_qr(triangle.begin(), {strip.data(), size, columns.size, width});
  }
  return triangle;
}

}  // namespace similis
