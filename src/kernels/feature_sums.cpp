// Linear kernels without any n × n matrix: ⟨XXᵀ, YYᵀ⟩ = ‖XᵀY‖².
#include <cmath>

#include "kernels/sums.hpp"
#include "representation/cross_product.hpp"

namespace similis {
namespace {

/// A packed copy pays when it is small or is read many times.
template <class T>
std::vector<ColumnPanels<T>> open_panels(const Grid& grid, Origin origin, const Context& context) {
  constexpr double kSmallBytes = 4e6;
  std::vector<size_t> uses(grid.inputs.size());
  for (const auto [x, y] : grid.pairs) {
    ++uses[x];
    ++uses[y];
  }
  std::vector<ColumnPanels<T>> panels;
  panels.reserve(uses.size());
  double planned = 0;
  for (size_t i = 0; i < uses.size(); ++i) {
    const CachedMatrix& input = *grid.inputs[i];
    const double bytes = ColumnPanels<T>::copy_bytes(input);
    const bool pays = bytes <= kSmallBytes || uses[i] > 2 || input.columns() > kTileSide ||
                      input.reuse() == Reuse::repeated;
    const bool copy = pays && context.affords(planned + bytes);
    planned += copy ? bytes : 0;
    panels.emplace_back(input, origin, copy, context);
  }
  return panels;
}

}  // namespace

Margins linear_margins(Buffer<double> diagonal, double squared_norm, const Context& context) {
  Margins margins;
  margins.row_sums = {context.budget(), diagonal.size()};
  std::transform(diagonal.begin(), diagonal.end(), margins.row_sums.begin(), std::negate{});
  margins.squares =
      squared_norm - simd::typed<double>().dot(diagonal.data(), diagonal.data(), diagonal.size());
  margins.magnitude = squared_norm;
  margins.diagonal = std::move(diagonal);
  return margins;
}

template <class T>
KernelSums sums_from_features(const Grid& grid, const Kernel& kernel, const Context& context) {
  const Origin origin = kernel.product().origin;
  const size_t n = grid.inputs.front()->rows();
  const size_t widest =
      (*std::ranges::max_element(grid.inputs, {}, &CachedMatrix::columns))->columns();
  context.require(real(grid.inputs.size() * 2 * n * sizeof(double)) + cross_norm_bytes(widest));
  const std::vector<ColumnPanels<T>> panels = open_panels<T>(grid, origin, context);

  const size_t inputs = grid.inputs.size();
  const size_t tasks = inputs + grid.pairs.size();
  const Context pass = context.with_scratch(cross_norm_bytes(widest));
  const Context each = pass.split(tasks);
  KernelSums sums{std::vector<Margins>(inputs), std::vector<double>(grid.pairs.size()), true};
  pass.for_each(tasks, [&](size_t task, size_t) {
    if (task >= inputs) {
      const auto [x, y] = grid.pairs[task - inputs];
      if (x != y) sums.products[task - inputs] = squared_cross_norm(panels[x], panels[y], each);
      return;
    }
    const auto norms = panels[task].squared_row_norms(each);
    Buffer<double> diagonal(each.budget(), n);
    std::copy(norms->begin(), norms->end(), diagonal.begin());
    const double squared_norm = panels[task].squared_gram_norm(each);
    Margins& margins = sums.margins[task] = linear_margins(std::move(diagonal), squared_norm, each);
    margins.map.log_scale = -2 * std::log(panels[task].scaled().scale());
    if (squared_norm == 0) margins.state = Margins::State::zero;
  });
  for (size_t pair = 0; pair < grid.pairs.size(); ++pair) {
    const auto [x, y] = grid.pairs[pair];
    sums.products[pair] -= simd::typed<double>().dot(sums.margins[x].diagonal.data(),
                                                     sums.margins[y].diagonal.data(), n);
  }
  return sums;
}

template KernelSums sums_from_features<float>(const Grid&, const Kernel&, const Context&);
template KernelSums sums_from_features<double>(const Grid&, const Kernel&, const Context&);

}  // namespace similis
