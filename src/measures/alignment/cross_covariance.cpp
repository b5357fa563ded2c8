#include "measures/alignment/cross_covariance.hpp"

#include "linalg/svd.hpp"
#include "representation/cross_product.hpp"

namespace similis {

double CrossNuclearNorm::compute(const Cell& cell, const Context& context) const {
  const CachedMatrixPtr x = narrowed(cell.x, origin, context);
  const CachedMatrixPtr y = narrowed(cell.y, origin, context);
  const auto rescaling = [&](const CachedMatrix& given, const CachedMatrix& used) {
    return ScaledReader(given, origin, context).scale() /
           ScaledReader(used, origin, context).scale();
  };
  return nuclear_norm(cross_product(*x, *y, origin, context), context) * rescaling(cell.x, *x) *
         rescaling(cell.y, *y);
}

void CrossNuclearNorm::prepare(const CachedMatrix& input, const Context& context) const {
  scaled_norm(input, origin, context);
  column_panels(*narrowed(input, origin, context), origin, context);
}

}  // namespace similis
