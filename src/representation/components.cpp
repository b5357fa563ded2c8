#include "representation/components.hpp"

#include "linalg/svd.hpp"
#include "representation/tile_reader.hpp"
#include "representation/triangle.hpp"

namespace similis {
namespace {

Matrix whole_gram(const CachedMatrix& input, Origin origin, const Context& context) {
  const CachedMatrix transient = input.over(input.reader());  // the SVD is what is worth keeping
  const Gram<double> gram(transient, {origin}, Storage::whole, context);
  const Tiling tiling(input.rows(), kTileSide);
  TileReader<double> reader(gram, tiling, false, context);
  Matrix matrix(input.rows(), input.rows(), context);
  for (size_t i = 0; i < input.rows(); ++i) matrix(i, i) = gram.diagonal()[i];
  for (size_t index = 0; index < tiling.count(); ++index) {
    for_each_entry(tiling[index], reader.read(tiling[index], 0),
                   [&](size_t i, size_t j, double value) { matrix(i, j) = matrix(j, i) = value; });
  }
  return matrix;
}

/// Holds nothing as wide as the input.
Svd decompose_wide(const CachedMatrix& input, Origin origin, const Context& context) {
  const size_t known_zeros = origin == Origin::mean ? 1 : 0;
  if (auto svd = svd_from_gram(whole_gram(input, origin, context), known_zeros, context))
    return std::move(*svd);
  const ScaledReader scaled(input, origin, context);
  Svd svd = decompose(stacked_triangle({unowned(scaled)}, context), context);
  truncate(svd,
           std::min(input.rows() - known_zeros, rank_of(svd.values, input.rows(), input.columns())),
           context);
  return svd;
}

}  // namespace

Components Decompose::compute(const CachedMatrix& input, const Context& context) const {
  const ScaledReader scaled(input, origin, context);
  const bool is_wide = input.columns() > 2 * input.rows();
  const double side = real(std::min(input.rows(), input.columns()));
  const double entries = real(input.rows()) * (is_wide ? side : real(input.columns()));
  context.require(std::max(2 * entries, 3 * side * side) * sizeof(double));
  Svd svd = is_wide ? decompose_wide(input, origin, context.step(0))
                    : thin_svd(read_matrix(scaled, context), origin == Origin::mean, context);
  const double floor = rounding_floor(input, input.rows(), context);
  const auto rank = std::ranges::count_if(
      svd.values, [&](double value) { return value / scaled.scale() > floor; });
  context.advance(1);
  return {std::move(svd.left), std::move(svd.values), static_cast<size_t>(rank), scaled.scale()};
}

Components Decompose::reorder(const std::shared_ptr<const Components>& original,
                              const CachedMatrix& shuffled, const Context& context) {
  const Order& order = *shuffled.order();
  Matrix left = Matrix::unfilled(order.size(), original->left.columns(), context);
  for (size_t i = 0; i < left.rows(); ++i)
    std::ranges::copy(original->left.row(order[i]), left.row(i).begin());
  return {std::move(left), original->values, original->rank, original->scale};
}

double rounding_floor(const CachedMatrix& input, size_t rows, const Context& context) {
  if (input.stood_for() != nullptr)
    return real(std::max(input.stood_for()->rows, input.columns())) * kEpsilon *
           input.stood_for()->norm;
  return real(std::max(rows, input.columns())) * kEpsilon * true_norm(input, Origin::zero, context);
}

Matrix Loadings::compute(const CachedMatrix& input, const Context& context) const {
  constexpr size_t kStrip = 1024;
  const auto components = input.get(Decompose{origin}, context);
  const ScaledReader scaled(input, origin, context);
  const Range all{0, input.columns()};
  Matrix loadings(components->rank, all.size, context);
  for (size_t piece = 0; piece < all.pieces(kStrip); ++piece) {
    const Range columns = all.piece(piece, kStrip);
    const Matrix part =
        multiply(transposed(components->left.first_columns(components->rank)),
                 read_block(scaled, {{0, input.rows()}, columns}, context), context);
    for (size_t k = 0; k < part.rows(); ++k)
      std::ranges::copy(part.row(k), &loadings(k, columns.begin));
  }
  return loadings;
}

CachedMatrix Coordinates::compute(const CachedMatrix& input, const Context& context) const {
  const auto components = input.get(Decompose{origin}, context);
  return input.over(own_matrix(
      Matrix::of(input.rows(), std::max<size_t>(count, 1), context, [&](size_t i, size_t k) {
        return k < count ? components->left(i, k) * components->values[k] / components->scale : 0;
      })));
}

CachedMatrixPtr narrowed(const CachedMatrix& input, Origin origin, const Context& context) {
  if (input.columns() <= input.rows()) return unowned(input);
  return input.get(Coordinates{origin, input.get(Decompose{origin}, context)->values.size()},
                   context);
}

}  // namespace similis
