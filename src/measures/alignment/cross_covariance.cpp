#include "measures/alignment/cross_covariance.hpp"

#include <cmath>

#include "linalg/svd.hpp"
#include "representation/cross_product.hpp"

namespace similis {

/// An entry's error is a few roundings of the entry, or of the partial sums that it has by chance.
/// An error E moves the nuclear norm by at most √k ‖E‖.
double single_error_of(const Matrix& product, double norms, size_t rows) {
  const double side = real(std::min(product.rows(), product.columns()));
  return 4 * kSingleRounding * std::sqrt(side) *
         (std::sqrt(squared_norm(product)) + norms / std::sqrt(real(rows)));
}

bool CrossNuclearNorm::tries_single(const CachedMatrix& input, const Context& context) {
  return allows_single(input, context) &&
         std::min(input.rows(), input.columns()) >= kLeastColumnsForShortCuts;
}

double CrossNuclearNorm::of(const Cell& cell, Origin origin, unsigned sensitivities,
                            const Context& context) {
  if (tries_single(cell.x, context) && tries_single(cell.y, context)) {
    const Rounded norm = *cell.get(CrossNuclearNorm{origin, true}, context);
    const double norms =
        scaled_norm(cell.x, origin, context) * scaled_norm(cell.y, origin, context);
    if (norms == 0 || tolerates(Cosine::of(norm.value / norms), norm.error / norms, sensitivities))
      return norm.value;
  }
  return cell.get(CrossNuclearNorm{origin}, context)->value;
}

Rounded CrossNuclearNorm::compute(const Cell& cell, const Context& context) const {
  const CachedMatrixPtr x = narrowed(cell.x, origin, context);
  const CachedMatrixPtr y = narrowed(cell.y, origin, context);
  const auto rescaling = [&](const CachedMatrix& given, const CachedMatrix& used) {
    return ScaledReader(given, origin, context).scale() /
           ScaledReader(used, origin, context).scale();
  };
  const double factor = rescaling(cell.x, *x) * rescaling(cell.y, *y);
  if (!single) return {nuclear_norm(cross_product(*x, *y, origin, context), context) * factor};
  const Matrix product = cross_product<float>(*x, *y, origin, context);
  const double norms = scaled_norm(*x, origin, context) * scaled_norm(*y, origin, context);
  return {rough_nuclear_norm(product, context) * factor,
          single_error_of(product, norms, x->rows()) * factor};
}

void CrossNuclearNorm::prepare(const CachedMatrix& input, const Context& context) const {
  scaled_norm(input, origin, context);
  const CachedMatrixPtr used = narrowed(input, origin, context);
  if (single) {
    column_panels<float>(*used, origin, context);
  } else {
    column_panels(*used, origin, context);
  }
}

}  // namespace similis
