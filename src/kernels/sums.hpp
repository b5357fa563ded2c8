// One pass over a grid: every input's margins, and every pair's product of uncentred entries.
#pragma once

#include "kernels/estimator.hpp"
#include "representation/grid.hpp"

namespace similis {

struct KernelSums {
  std::vector<Margins> margins;  ///< one for each input
  std::vector<double>
      products;  ///< one for each pair: the sum over i ≠ j of the two entries' product
  bool from_features = false;
};

/// Takes each kernel by its cheapest route, in precision T. All inputs have the same rows.
template <class T>
std::vector<KernelSums> kernel_sums(const Grid& grid, const std::vector<Kernel>& kernels,
                                    const Context& context);

/// The route of ‖XᵀY‖², for a linear kernel.
template <class T>
KernelSums sums_from_features(const Grid& grid, const Kernel& kernel, const Context& context);

/// The route of Gram matrices, for kernels that have one RowProduct and so share each tile.
template <class T>
std::vector<KernelSums> sums_from_tiles(const Grid& grid, const std::vector<Kernel>& kernels,
                                        const Context& context);

/// The margins of a linear kernel whose rows sum to 0, from its diagonal and its squared norm.
Margins linear_margins(Buffer<double> diagonal, double squared_norm, const Context& context);

/// What to keep of each input's Gram matrix, for `passes` passes over it.
template <class T>
std::vector<Storage> choose_storage(const std::vector<CachedMatrixPtr>& inputs, size_t passes,
                                    const Context& context);

}  // namespace similis
