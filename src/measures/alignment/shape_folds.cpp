#include "measures/alignment/shape_folds.hpp"

namespace similis {
namespace {

/// One input in one fold, whitened, in the coordinates of its training rows' right singular
/// vectors.
struct FoldShape {
  Matrix training;  ///< of norm 1
  Matrix test;      ///< of norm 1, with `outside`
  double outside;   ///< the squared norm of what the test rows have beyond those coordinates
};

FoldShape whiten_fold(const SplitBasis& basis, double floor, Whitening whitening,
                      const CachedMatrix& culprit, const Context& context) {
  const size_t rows = basis.left.rows();
  const auto rank = static_cast<size_t>(std::ranges::count_if(
      basis.values, [&](double value) { return value / basis.scale > floor; }));
  const auto spectrum = whitening.apply({basis.values.data(), rank}, basis.scale, rows);
  // The test rows get the training rows' factors, and α in every other direction.
  std::vector<double> factors(rank);
  for (size_t k = 0; k < rank; ++k) factors[k] = spectrum.direction[k] / basis.values[k];
  FoldShape shape{basis.left.weighted(spectrum.direction, context),
                  basis.test.weighted(factors, context), basis.outside};
  for (size_t i = 0; i < basis.test.rows(); ++i)
    shape.outside += squared_norm(basis.test.row(i).subspan(rank));
  const double other_factor = whitening.alpha / (rank > 0 ? spectrum.norm * basis.scale : 1);
  shape.outside *= other_factor * other_factor;
  const double total = squared_norm(shape.test) + shape.outside;
  if (total == 0)
    throw Undefined("the test rows of a fold are 0 once centred and whitened", &culprit);
  for (double& entry : shape.test) entry /= std::sqrt(total);
  shape.outside /= total;
  return shape;
}

Cosine held_out_cosine(const FoldShape& x, const FoldShape& y, size_t width,
                       const Context& context) {
  const Matrix rotation = best_rotation(multiply(transposed(x.training), y.training, context),
                                        real(width) * kEpsilon, context);
  const Matrix turned = multiply(x.test, rotation, context);
  const Cosine cosine = Cosine::of(dot(turned, y.test));
  if (!cosine.needs_direct_gap()) return cosine;
  Matrix lost = x.test.copy(context);
  add_product(turned, transposed(rotation), lost.begin(), context, -1);
  const double apart =
      simd::loops().squared_difference(turned.begin(), y.test.begin(), 1, 1, turned.size());
  return Cosine::from_gap((apart + squared_norm(lost) + x.outside + y.outside) / 2);
}

}  // namespace

std::vector<Cosine> held_out_cosines(const Cell& cell, const Subspace& x, const Subspace& y,
                                     size_t width, Origin origin, Whitening whitening,
                                     const std::vector<Split>& splits, const Context& outer) {
  const CachedMatrixPtr x_rows = x.input->get(Coordinates{x.origin, x.count}, outer);
  const CachedMatrixPtr y_rows = y.input->get(Coordinates{y.origin, y.count}, outer);
  const Context context =
      outer.with_scratch(DecomposeSplit::bytes(*x_rows) + DecomposeSplit::bytes(*y_rows));
  std::vector<Cosine> cosines(splits.size());
  context.for_each(splits.size(), [&](size_t k, size_t) {
    const auto shape = [&](const Subspace& subspace, const CachedMatrix& rows,
                           const CachedMatrix& culprit) {
      const auto basis =
          DecomposeSplit{splits[k], origin == Origin::mean}.of(rows, splits.size(), outer);
      return whiten_fold(*basis, rounding_floor(*subspace.input, splits[k].training_size(), outer),
                         whitening, culprit, outer);
    };
    const FoldShape first = shape(x, *x_rows, cell.x);
    cosines[k] = held_out_cosine(first, shape(y, *y_rows, cell.y), width, outer);
  });
  return cosines;
}

}  // namespace similis
