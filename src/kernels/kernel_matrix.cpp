#include "kernels/kernel_matrix.hpp"

#include "kernels/kernel_map.hpp"
#include "linalg/lapack.hpp"
#include "representation/prep.hpp"
#include "representation/tile_reader.hpp"

namespace similis {

Matrix whole_kernel(const CachedMatrix& input, Kernel kernel, const Context& context) {
  if (kernel.is_linear()) kernel = {Kernel::Type::uncentred};
  Matrix matrix(input.rows(), input.rows(), context);
  const Gram<double> gram(input, kernel.product(), Storage::packed, context);
  const KernelMap map = plain_kernel_map(gram, kernel, context);
  const double scale = std::exp(map.log_scale);
  const Tiling tiling(input.rows(), kTileSide);
  TileReader<double> reader(gram, tiling, kernel.uses_distances(), context);
  context.for_each(tiling.strips() * tiling.strips(), [&](size_t index, size_t slot) {
    const Tile tile = tiling.whole_tile(index / tiling.strips(), index % tiling.strips());
    double* values = reader.read(tile, slot);
    map_tile(tile, map.entries, values);
    for_each_entry(tile, values,
                   [&](size_t i, size_t j, double value) { matrix(i, j) = scale * value; });
  });
  return matrix;
}

Matrix centre_kernel(const Matrix& kernel, const Context& context) {
  const auto rows = std::make_shared<const CachedMatrix>(input_over(kernel.view()));
  return read_matrix(
      *apply_prep(apply_prep(rows, "center", context), "center_rows", context)->reader(), context);
}

Table kernel_root(const CachedMatrix& input, const Kernel& kernel, const Context& context) {
  Matrix vectors = centre_kernel(whole_kernel(input, kernel, context), context);
  std::vector<double> roots = eigenvalues(vectors, true, context);
  for (double& value : roots) value = std::sqrt(std::max(value, 0.0));
  const Matrix root = vectors.transpose(context).weighted(roots, context);
  return {root.rows(), root.columns(), {root.begin(), root.end()}};
}

}  // namespace similis
