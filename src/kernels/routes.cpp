// Sends each kernel of a grid down its route, and decides what is stored on the way.
#include "kernels/route_costs.hpp"
#include "kernels/sums.hpp"

namespace similis {
namespace {

// To write an entry to fresh memory and read it back, in multiply-adds of a matrix product.
constexpr double kCostOfStoredEntry = 200;

GridShape shape_of_grid(const Grid& grid) {
  GridShape shape;
  for (const CachedMatrixPtr& input : grid.inputs) shape.add_inputs(input->shape(), 1);
  for (const auto [x, y] : grid.pairs) {
    if (x == y) {
      shape.pairs += 1;  // its columns' products are already counted with the input
    } else {
      shape.add_pairs(grid.inputs[x]->shape(), grid.inputs[y]->shape(), 1);
    }
  }
  return shape;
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
  const GridShape shape = shape_of_grid(grid);
  const bool has_columns = std::ranges::all_of(
      grid.inputs, [](const CachedMatrixPtr& input) { return input->kind() == Kind::features; });
  std::vector<Pass> passes;
  for (size_t k = 0; k < kernels.size(); ++k) {
    const auto same_product = [&](const Kernel& other) {
      return other.product() == kernels[k].product();
    };
    const bool features = has_columns && prefers_features(shape, kernels[k], kernels, context);
    auto pass = std::ranges::find_if(passes, [&](const Pass& other) {
      return !features && !other.features && same_product(kernels[other.members.front()]);
    });
    if (pass == passes.end()) pass = passes.insert(pass, {features, {}});
    pass->members.push_back(k);
    pass->cost = features ? feature_cost(shape) : tile_cost(shape, pass->members.size(), true);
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
