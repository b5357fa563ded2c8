#include "kernels/route_costs.hpp"

#include "representation/cross_product.hpp"

namespace similis {

double feature_cost(const GridShape& grid) { return grid.column_pairs * grid.rows; }

double tile_cost(const GridShape& grid, size_t kernels, bool with_products) {
  constexpr double kCostOfKernelEntry = 24;
  constexpr double kCostOfPairEntry = 3;
  const double per_entry =
      real(kernels) * (kCostOfKernelEntry * grid.inputs + kCostOfPairEntry * grid.pairs) +
      (with_products ? grid.columns : 0);
  return per_entry * grid.rows * grid.rows / 2;
}

bool prefers_features(const GridShape& grid, const Kernel& kernel, std::span<const Kernel> all,
                      const Context& context) {
  const Route route = context.options().route;
  if (!kernel.is_linear() || route == Route::samples || route == Route::tiles) return false;
  if (route == Route::features) return true;
  const bool tiles_are_shared = std::ranges::any_of(all, [&](const Kernel& other) {
    return other != kernel && other.product() == kernel.product();
  });
  return context.affords(cross_norm_bytes(grid.widest)) &&
         feature_cost(grid) < tile_cost(grid, 1, !tiles_are_shared);
}

}  // namespace similis
