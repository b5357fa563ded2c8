#include "representation/frame.hpp"

#include <cmath>

namespace similis {

double unit_scale(double magnitude) {
  int exponent = 0;
  std::frexp(magnitude, &exponent);
  return std::ldexp(1.0, std::min(-exponent, 1020));
}

Frame::Frame(const Input& input, Origin origin, const Context& context)
    : source_(input.source().get()),
      origin_(origin),
      summary_(input.get(SummariseColumns{}, context)),
      scale_(unit_scale(origin == Origin::zero ? summary_->magnitude : summary_->spread)) {}

void Frame::read(Block block, double* out, size_t stride) const {
  static constexpr std::array<double, kBlockColumns> kZeros{};
  source_->read(block, out, stride);
  for (size_t piece = 0; piece < block.columns.pieces(kBlockColumns); ++piece) {
    const Range columns = block.columns.piece(piece, kBlockColumns);
    const double* first = origin_ == Origin::zero ? kZeros.data() : &summary_->first[columns.begin];
    const double* means = origin_ == Origin::mean ? &summary_->means[columns.begin] : kZeros.data();
    simd::loops().centre_columns(out + piece * kBlockColumns,
                                 {block.rows.size, columns.size, stride}, first, means, scale_);
  }
}

Buffer<double> SquaredRowNorms::compute(const Input& input, const Context& context) const {
  Buffer<double> norms(context.budget(), input.rows(), 0.0);
  Frame(input, origin, context)
      .sweep({0, input.columns()}, context,
             [&](Block block, const double* values, simd::Extent extent) {
               simd::loops().add_squared_norms(values, extent, &norms[block.rows.begin]);
             });
  return norms;
}

}  // namespace similis
