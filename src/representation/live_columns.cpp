#include "representation/live_columns.hpp"

#include <cmath>

#include "linalg/lapack.hpp"
#include "representation/components.hpp"

namespace similis {

Matrix read_live_columns(const CachedMatrix& input, Origin origin, const Context& context) {
  const auto summary = input.get(SummariseColumns{}, context);
  std::vector<size_t> live;
  for (size_t j = 0; j < input.columns(); ++j) {
    if (summary->spreads[j] > 0 || (origin == Origin::zero && summary->first[j] != 0))
      live.push_back(j);
  }
  Matrix all = read_matrix(ScaledReader(input, origin, context), context);
  if (live.size() == all.columns()) return all;
  return Matrix::of(all.rows(), live.size(), context,
                    [&](size_t i, size_t j) { return all(i, live[j]); });
}

double surely_real_square(const CachedMatrix& input, Origin origin, const Context& context) {
  const double floor = 1e3 * rounding_floor(input, input.rows(), context) *
                       ScaledReader(input, origin, context).scale();
  return floor * floor;
}

std::optional<CholeskyFactor> CholeskyFactor::of(Matrix symmetric, std::span<const double> sizes,
                                                 double floor) {
  if (sizes.empty()) return std::nullopt;
  const double smallest = std::ranges::min(sizes);
  if (!(smallest * smallest > floor)) return std::nullopt;
  for (size_t i = 0; i < sizes.size(); ++i) {
    for (size_t j = i; j < sizes.size(); ++j) symmetric(i, j) /= sizes[i] * sizes[j];
  }
  const double least = factorise(symmetric);
  if (!(least * smallest * smallest > floor)) return std::nullopt;
  for (size_t i = 0; i < sizes.size(); ++i) {
    for (size_t j = i; j < sizes.size(); ++j) symmetric(i, j) *= sizes[j];
  }
  return CholeskyFactor{std::move(symmetric), 1 / least};
}

std::vector<double> lengths_from_gram(const Matrix& gram) {
  std::vector<double> lengths(gram.rows());
  for (size_t j = 0; j < lengths.size(); ++j) lengths[j] = std::sqrt(gram(j, j));
  return lengths;
}

}  // namespace similis
