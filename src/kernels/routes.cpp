// The planner: which route each kernel takes, and what is stored on the way.
#include "kernels/sums.hpp"
#include "representation/cross_product.hpp"

namespace similis {
namespace {

// Costs are counted in multiply-adds of a matrix product.
constexpr double kCostOfKernelEntry = 24;
constexpr double kCostOfPairEntry = 3;
constexpr double kCostOfStoredEntry = 200;  // to write it to fresh memory and read it back

double feature_cost(const Grid& grid) {
  double cost = 0;
  for (const CachedMatrixPtr& input : grid.inputs)
    cost += real(input->columns()) * real(input->columns()) / 2;
  for (const auto [x, y] : grid.pairs) {
    if (x != y) cost += real(grid.inputs[x]->columns()) * real(grid.inputs[y]->columns());
  }
  return cost * real(grid.inputs.front()->rows());
}

double tile_cost(const Grid& grid, size_t kernels, bool with_products) {
  double cost = real(kernels) * (kCostOfKernelEntry * real(grid.inputs.size()) +
                                 kCostOfPairEntry * real(grid.pairs.size()));
  for (const CachedMatrixPtr& input : grid.inputs)
    cost += with_products ? real(input->columns()) : 0;
  const double n = real(grid.inputs.front()->rows());
  return cost * n * n / 2;
}

bool prefers_features(const Grid& grid, const Kernel& kernel, bool tiles_are_shared,
                      const Context& context) {
  const Route route = context.options().route;
  if (!kernel.is_linear() || route == Route::samples || route == Route::tiles) return false;
  double bytes = 0;
  for (const CachedMatrixPtr& input : grid.inputs) {
    if (input->kind() != Kind::features) return false;
    bytes = std::max(bytes, cross_norm_bytes(*input));
  }
  if (route == Route::features) return true;
  return context.affords(bytes) && feature_cost(grid) < tile_cost(grid, 1, !tiles_are_shared);
}

}  // namespace

template <class T>
std::vector<Storage> choose_storage(const std::vector<CachedMatrixPtr>& inputs, size_t passes,
                                    const Context& context) {
  const Route route = context.options().route;
  std::vector<Storage> choices;
  double planned = 0;
  for (const CachedMatrixPtr& input : inputs) {
    const double whole = Gram<T>::bytes(*input, Storage::whole);
    const double packed = Gram<T>::bytes(*input, Storage::packed);
    const size_t rereads = passes - 1 + (input->reuse() == Reuse::repeated ? 2 : 0);
    const bool pays = whole <= packed || real(rereads * input->columns()) >= 2 * kCostOfStoredEntry;
    if (route == Route::samples ||
        (route != Route::tiles && pays && context.affords(planned + whole))) {
      choices.push_back(Storage::whole);
    } else {
      choices.push_back(context.affords(planned + packed) ? Storage::packed : Storage::none);
    }
    planned += Gram<T>::bytes(*input, choices.back());
  }
  context.require(planned);
  return choices;
}

template <class T>
std::vector<KernelSums> kernel_sums(const Grid& grid, const std::vector<Kernel>& kernels,
                                    const Context& context) {
  struct Pass {
    bool features;
    std::vector<size_t> members;
    double cost = 0;
  };
  std::vector<Pass> passes;
  for (size_t k = 0; k < kernels.size(); ++k) {
    const auto same_product = [&](const Kernel& other) {
      return other.product() == kernels[k].product();
    };
    const bool shared = std::ranges::count_if(kernels, same_product) > 1;
    const bool features = prefers_features(grid, kernels[k], shared, context);
    auto pass = std::ranges::find_if(passes, [&](const Pass& other) {
      return !features && !other.features && same_product(kernels[other.members.front()]);
    });
    if (pass == passes.end()) pass = passes.insert(pass, {features, {}});
    pass->members.push_back(k);
    pass->cost = features ? feature_cost(grid) : tile_cost(grid, pass->members.size(), true);
  }
  double total_cost = 0;
  for (const Pass& pass : passes) total_cost += pass.cost;

  std::vector<KernelSums> sums(kernels.size());
  for (const Pass& pass : passes) {
    const Context step = context.step(pass.cost / total_cost);
    if (pass.features) {
      sums[pass.members.front()] = sums_from_features<T>(grid, kernels[pass.members.front()], step);
      continue;
    }
    std::vector<Kernel> members;
    for (const size_t k : pass.members) members.push_back(kernels[k]);
    std::vector<KernelSums> results = sums_from_tiles<T>(grid, members, step);
    for (size_t m = 0; m < members.size(); ++m) sums[pass.members[m]] = std::move(results[m]);
  }
  return sums;
}

template std::vector<Storage> choose_storage<float>(const std::vector<CachedMatrixPtr>&, size_t,
                                                    const Context&);
template std::vector<Storage> choose_storage<double>(const std::vector<CachedMatrixPtr>&, size_t,
                                                     const Context&);
template std::vector<KernelSums> kernel_sums<float>(const Grid&, const std::vector<Kernel>&,
                                                    const Context&);
template std::vector<KernelSums> kernel_sums<double>(const Grid&, const std::vector<Kernel>&,
                                                     const Context&);

}  // namespace similis
