#include "representation/scaled_reader.hpp"

#include <cmath>

namespace similis {

double unit_scale(double magnitude) {
  int exponent = 0;
  std::frexp(magnitude, &exponent);
  return std::ldexp(1.0, std::min(-exponent, 1020));
}

ScaledReader::ScaledReader(const CachedMatrix& input, Origin origin, const Context& context)
    : BlockReader(input.rows(), input.columns()),
      reader_(input.reader().get()),
      origin_(origin),
      summary_(input.get(SummariseColumns{}, context)),
      scale_(unit_scale(origin == Origin::zero ? summary_->magnitude : summary_->spread)) {}

void ScaledReader::read(Block block, double* out, size_t stride) const {
  static constexpr std::array<double, kBlockColumns> kZeros{};
  reader_->read(block, out, stride);
  for (size_t piece = 0; piece < block.columns.pieces(kBlockColumns); ++piece) {
    const Range columns = block.columns.piece(piece, kBlockColumns);
    const double* first = origin_ == Origin::zero ? kZeros.data() : &summary_->first[columns.begin];
    const double* means = origin_ == Origin::mean ? &summary_->means[columns.begin] : kZeros.data();
    simd::loops().centre_columns(out + piece * kBlockColumns,
                                 {block.rows.size, columns.size, stride}, first, means, scale_);
  }
}

Buffer<double> SquaredRowNorms::compute(const CachedMatrix& input, const Context& context) const {
  Buffer<double> norms(context.budget(), input.rows(), 0.0);
  ScaledReader(input, origin, context)
      .sweep({0, input.columns()}, context,
             [&](Block block, const double* values, simd::Extent extent) {
               simd::loops().add_squared_norms(values, extent, &norms[block.rows.begin]);
             });
  return norms;
}

double scaled_norm(const CachedMatrix& input, Origin origin, const Context& context) {
  return std::sqrt(sum_of(*input.get(SquaredRowNorms{origin}, context)));
}

double true_norm(const CachedMatrix& input, Origin origin, const Context& context) {
  return scaled_norm(input, origin, context) / ScaledReader(input, origin, context).scale();
}

std::shared_ptr<const Buffer<double>> nonzero_row_norms(const CachedMatrix& input,
                                                        const Context& context) {
  auto norms = input.get(SquaredRowNorms{Origin::zero}, context);
  require_directions(*norms, input);
  return norms;
}

void require_directions(std::span<const double> squared_norms, const CachedMatrix& input) {
  constexpr double kLeast = 1e-150;  // the product of two stays a normal number
  const auto flat = std::ranges::find_if(squared_norms, [](double norm) { return norm < kLeast; });
  if (flat == squared_norms.end()) return;
  throw Undefined(concat("row ", flat - squared_norms.begin(), " is zero",
                         *flat > 0 ? " beside the others" : "", ", so it has no cosine"),
                  &input);
}

}  // namespace similis
