// The layout of an RDM as the vector of its upper triangle.
#pragma once

#include <span>

#include "linalg/matrix.hpp"

namespace similis::rdm {

constexpr size_t count_pairs(size_t conditions) { return conditions * (conditions - 1) / 2; }

/// The position of the entry (i, j) in the vector, for i < j.
constexpr size_t pair_position(size_t i, size_t j, size_t conditions) {
  return i * (2 * conditions - i - 1) / 2 + j - i - 1;
}

/// Calls visit(position, i, j) for every pair, in order.
template <class Visit>
void for_each_pair(size_t conditions, const Visit& visit) {
  size_t position = 0;
  for (size_t i = 0; i < conditions; ++i) {
    for (size_t j = i + 1; j < conditions; ++j) visit(position++, i, j);
  }
}

/// The RDM whose condition i is condition order[i] of the one given.
template <class T>
void reorder_conditions(const T* entries, std::span<const std::uint32_t> order, T* out) {
  for_each_pair(order.size(), [&](size_t position, size_t i, size_t j) {
    out[position] = entries[pair_position(std::min(order[i], order[j]),
                                          std::max(order[i], order[j]), order.size())];
  });
}

/// The symmetric matrix, with a zero diagonal.
Matrix to_square(std::span<const double> entries, const Context& context);

/// −½HDH, where H centres.
Matrix centred_kernel(std::span<const double> entries, const Context& context);

/// Mᵢⱼ − Mᵢ₀ − M₀ⱼ + M₀₀ for i, j ≥ 1: a covariance, seen through differences from condition 0.
Matrix contrasts(const Matrix& square, const Context& context);

}  // namespace similis::rdm
