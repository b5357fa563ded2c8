#include "kernels/direct_sums.hpp"

#include "kernels/sums.hpp"
#include "representation/gram_difference.hpp"
#include "representation/tile_reader.hpp"

namespace similis {
namespace {

/// Serves tiles of a centred kernel matrix.
class CentredTiles {
 public:
  CentredTiles(const CentredKernel& side, const Gram<double>& gram, const Kernel& kernel,
               const Tiling& tiling, const Context& context)
      : side_(side),
        shifts_(context.budget(), side.input->rows()),
        reader_(gram, tiling, kernel.uses_distances(), context) {
    for (size_t i = 0; i < shifts_.size(); ++i) shifts_[i] = side.centring.shift(i);
  }

  const double* read(const Tile& tile, size_t slot) {
    double* values = reader_.read(tile, slot);
    map_tile(tile, side_.margins.map.entries, values);
    const double factor = side_.centring.entry_factor();
    const double* shifts = shifts_.data();
    for_each_entry(tile, values, [=](size_t i, size_t j, double& entry) {
      entry = factor * entry - shifts[i] - shifts[j];
    });
    return values;
  }

  [[nodiscard]] double diagonal(size_t i) const {
    return side_.margins.diagonal[i] - 2 * shifts_[i];
  }

 private:
  const CentredKernel& side_;
  Buffer<double> shifts_;
  TileReader<double> reader_;
};

DirectSums sum_entries(const double* a, const double* b, size_t size, double weight) {
  const auto dot = simd::typed<double>().dot;
  return {dot(a, a, size), dot(b, b, size), dot(a, b, size),
          simd::loops().squared_difference(a, b, weight, 1, size)};
}

void add(DirectSums& total, double times, const DirectSums& part) {
  total.xx += times * part.xx;
  total.yy += times * part.yy;
  total.xy += times * part.xy;
  total.difference += times * part.difference;
}

}  // namespace

DirectSums direct_sums(const CentredKernel& x, const CentredKernel& y, const Kernel& kernel,
                       Estimator estimator, double weight, const Context& context) {
  const size_t n = x.input->rows();
  const Tiling tiling(n, kTileSide);
  const std::vector<Storage> storage = choose_storage<double>({x.input, y.input}, 1, context);
  const Gram<double> x_gram(*x.input, kernel.product(), storage[0], context);
  const Gram<double> y_gram(*y.input, kernel.product(), storage[1], context);
  const Context pass = context.with_scratch(TileReader<double>::bytes_per_thread(x_gram, tiling) +
                                            TileReader<double>::bytes_per_thread(y_gram, tiling));
  CentredTiles a(x, x_gram, kernel, tiling, pass);
  CentredTiles b(y, y_gram, kernel, tiling, pass);
  DirectSums total;
  pass.reduce<DirectSums>(
      tiling.count(), 1,
      [&](size_t index, DirectSums* part, size_t slot) {
        const Tile tile = tiling[index];
        *part = sum_entries(a.read(tile, slot), b.read(tile, slot), tile.rows.size * tile.stride,
                            weight);
      },
      [&](size_t, const DirectSums* part) { add(total, 2, *part); });
  for (size_t i = 0; i < n && keeps_diagonal(estimator); ++i) {
    const std::array entries = {a.diagonal(i), b.diagonal(i)};
    add(total, 1, sum_entries(entries.data(), &entries[1], 1, weight));
  }
  return total;
}

Matrix centred_matrix(const CentredKernel& x, const Kernel& kernel, Estimator estimator,
                      const Context& context) {
  const size_t n = x.input->rows();
  const Tiling tiling(n, kTileSide);
  const Gram<double> gram(*x.input, kernel.product(),
                          choose_storage<double>({x.input}, 1, context)[0], context);
  CentredTiles tiles(x, gram, kernel, tiling, context);
  Matrix matrix = Matrix::unfilled(n, n, context);
  context.for_each(tiling.count(), [&](size_t index, size_t slot) {
    for_each_entry(tiling[index], tiles.read(tiling[index], slot),
                   [&](size_t i, size_t j, double entry) { matrix(i, j) = matrix(j, i) = entry; });
  });
  for (size_t i = 0; i < n; ++i) matrix(i, i) = keeps_diagonal(estimator) ? tiles.diagonal(i) : 0;
  return matrix;
}

double difference_from_features(const CentredKernel& x, const CentredKernel& y,
                                const Kernel& kernel, Estimator estimator, double weight,
                                const Context& context) {
  const Origin origin = kernel.product().origin;
  // K − weight · L is itself a kernel matrix whose rows sum to 0, so the estimators apply to it.
  Buffer<double> diagonal(context.budget(), x.input->rows());
  for (size_t i = 0; i < diagonal.size(); ++i)
    diagonal[i] = x.margins.diagonal[i] - weight * y.margins.diagonal[i];
  const double squared_norm =
      squared_gram_difference(ScaledReader(*x.input, origin, context),
                              ScaledReader(*y.input, origin, context), weight, context);
  const Margins margins = linear_margins(std::move(diagonal), squared_norm, context);
  const MarginProducts own(margins, margins);
  const Centring centring(margins, own, estimator);
  return centring.product(centring, own, margins.squares);
}

}  // namespace similis
