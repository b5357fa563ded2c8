#include "rdm/condensed.hpp"

#include <cmath>

#include <similis/rdm.hpp>

#include "support/text.hpp"

namespace similis::rdm {

size_t count_conditions(size_t entries) {
  const auto n = static_cast<size_t>((1 + std::sqrt(1 + 8 * real(entries))) / 2);
  if (count_pairs(n) != entries) {
    refuse("an RDM of n conditions has n(n − 1)/2 entries, but this has ", entries,
           ", which lies between ", count_pairs(n), " (n = ", n, ") and ", count_pairs(n + 1),
           " (n = ", n + 1, ")");
  }
  return n;
}

Matrix to_square(std::span<const double> entries, const Context& context) {
  const size_t n = count_conditions(entries.size());
  Matrix square(n, n, context);
  for_each_pair(n, [&](size_t position, size_t i, size_t j) {
    square(i, j) = square(j, i) = entries[position];
  });
  return square;
}

Matrix centred_kernel(std::span<const double> entries, const Context& context) {
  Matrix kernel = to_square(entries, context);
  const size_t n = kernel.rows();
  std::vector<double> means(n);
  for (size_t i = 0; i < n; ++i) means[i] = simd::loops().sum(kernel.row(i).data(), n) / real(n);
  const double mean = simd::loops().sum(means.data(), n) / real(n);
  for (size_t i = 0; i < n; ++i) {
    for (size_t j = 0; j < n; ++j) kernel(i, j) = (means[i] + means[j] - mean - kernel(i, j)) / 2;
  }
  return kernel;
}

Matrix contrasts(const Matrix& square, const Context& context) {
  return Matrix::of(square.rows() - 1, square.rows() - 1, context, [&](size_t i, size_t j) {
    return square(i + 1, j + 1) - (square(i + 1, 0) + square(0, j + 1)) + square(0, 0);
  });
}

}  // namespace similis::rdm
