#include "linalg/small_products.hpp"

#include <algorithm>
#include <array>

namespace similis {

Dense<const double> write_product(Factor a, Factor b, double* out, const Context& context,
                                  Blend blend) {
  constexpr size_t kMostEntries = size_t{64} * 64;
  const size_t rows = a.rows();
  const size_t depth = b.rows();
  const size_t columns = b.columns();
  const Dense<const double> result{out, rows, columns, columns};
  if (std::max(rows, columns) * depth > kMostEntries) {
    for (size_t k = 0; k < rows * columns; ++k)
      out[k] = blend.base == nullptr ? 0 : blend.kept * blend.base[k];
    add_product(a, b, out, context, blend.weight);
    return result;
  }
  const auto strides = [](Factor factor) {
    const size_t stride = factor.matrix.stride;
    return factor.transposed ? std::array<size_t, 2>{1, stride} : std::array<size_t, 2>{stride, 1};
  };
  alignas(64) std::array<double, kMostEntries> dense;
  const bool is_dense = !b.transposed && b.matrix.stride == columns;
  if (!is_dense) {
    const auto [down, across] = strides(b);
    for (size_t k = 0; k < depth; ++k) {
      for (size_t j = 0; j < columns; ++j)
        dense[k * columns + j] = b.matrix.data[k * down + j * across];
    }
  }
  const auto [down, across] = strides(a);
  simd::loops().multiply_small(
      {a.matrix.data, down, across, is_dense ? b.matrix.data : dense.data(), rows, depth, columns,
       blend.weight, blend.base, blend.kept},
      out);
  return result;
}

}  // namespace similis
