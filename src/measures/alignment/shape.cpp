#include "measures/alignment/shape.hpp"

#include "linalg/lapack.hpp"

namespace similis {

Whitening::Spectrum Whitening::apply(std::span<const double> values, double scale,
                                     size_t rows) const {
  Spectrum spectrum{{}, 0};
  if (values.empty()) return spectrum;
  const double largest = alpha * values.front() / scale + lift(rows);
  for (const double value : values)
    spectrum.direction.push_back((alpha * value / scale + lift(rows)) / largest);
  const double length = std::sqrt(squared_norm(spectrum.direction));
  for (double& entry : spectrum.direction) entry /= length;
  spectrum.norm = largest * length;
  return spectrum;
}

Matrix best_rotation(const Matrix& product, double floor, const Context& context) {
  const Svd svd = decompose(product, context);
  const auto kept = static_cast<size_t>(
      std::ranges::count_if(svd.values, [&](double value) { return value > floor; }));
  return multiply(svd.left.first_columns(kept), svd.right.part({0, kept}, {0, product.columns()}),
                  context);
}

}  // namespace similis
