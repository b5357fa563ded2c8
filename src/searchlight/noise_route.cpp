#include "searchlight/noise_route.hpp"

#include <array>
#include <cmath>
#include <functional>
#include <numeric>
#include <utility>

#include "algorithms/ranking.hpp"
#include "rdm/condensed.hpp"

namespace similis::rdm {
namespace {

std::vector<double> column_squares(const Matrix& matrix) {
  std::vector<double> squares(matrix.columns());
  for (size_t i = 0; i < matrix.rows(); ++i) {
    const double* row = matrix.row(i).data();
    for (size_t j = 0; j < squares.size(); ++j) squares[j] += row[j] * row[j];
  }
  return squares;
}

/// For each channel, the sum of squares below which its residuals may be mere rounding.
std::vector<double> noise_floors(const Matrix& values) {
  std::vector<double> floors = column_squares(values);
  for (double& floor : floors) floor = floor * 1e-16 + 1e-290;
  return floors;
}

}  // namespace

bool NoiseRoute::takes(std::string_view noise_method) {
  return noise_method.empty() || noise_method == "diag" || noise_method == "shrinkage_diag";
}

NoiseRoute::NoiseRoute(const Grouping& conditions, const Design& design, bool cross_validated,
                       std::string_view noise_method)
    : conditions_(conditions),
      block_(round_up(conditions.sizes.size(), WeightedPatterns::kAlignment)),
      sides_(cross_validated ? 2 : 1),
      has_noise_(!noise_method.empty()),
      shrinks_(noise_method == "shrinkage_diag") {
  std::vector<size_t> all(conditions.of_row.size());
  std::iota(all.begin(), all.end(), 0);
  if (!cross_validated) {
    splits_.push_back(split(all));
    return;
  }
  const Grouping folds(design.folds.empty() ? count_repeats(conditions) : design.folds, all.size(),
                       "folds");
  for (size_t fold = 0; fold < folds.sizes.size(); ++fold) {
    std::array<std::vector<size_t>, 2> sides;
    for (const size_t row : all) sides[folds.of_row[row] == fold ? 1 : 0].push_back(row);
    for (const auto& rows : sides) splits_.push_back(split(rows));
  }
}

NoiseRoute::Split NoiseRoute::split(const std::vector<size_t>& rows) const {
  Split made{rows, std::vector<double>(conditions_.sizes.size())};
  for (const size_t row : rows) ++made.shares[conditions_.of_row[row]];
  for (double& share : made.shares) share = 1 / share;
  return made;
}

Matrix NoiseRoute::average(const Matrix& values, Range splits, const Context& context) const {
  Matrix patterns(splits.size * block_, values.columns(), context);
  for (size_t k = 0; k < splits.size; ++k) {
    const Split& one = splits_[splits.begin + k];
    for (const size_t row : one.rows) {
      const size_t condition = conditions_.of_row[row];
      add_scaled(values.row(row), one.shares[condition], patterns.row(k * block_ + condition));
    }
  }
  return patterns;
}

/// The residuals are taken about the means of this many groups.
std::optional<WeightedPatterns> NoiseRoute::weigh(Matrix patterns, Matrix residuals,
                                                  const std::vector<double>& floors, size_t groups,
                                                  const Context& context) const {
  std::vector<double> squares = column_squares(residuals);
  if (!std::ranges::equal(squares, floors, std::greater())) return std::nullopt;
  const double dof = real(residuals.rows() - groups);
  WeightedPatterns weighted(std::move(patterns), std::move(residuals), std::move(squares), dof,
                            shrinks_, context);
  if (!weighted.is_reliable()) return std::nullopt;
  return weighted;
}

bool NoiseRoute::add_with_own_noise(const Matrix& values, Matrix& sums,
                                    const Context& context) const {
  const std::vector<double> floors = noise_floors(values);
  for (size_t first = 0; first < splits_.size(); first += sides_) {
    Matrix patterns = average(values, {first, sides_}, context);
    const std::vector<size_t>& rows = splits_[first].rows;
    Matrix residuals = Matrix::unfilled(rows.size(), values.columns(), context);
    for (size_t i = 0; i < rows.size(); ++i) {
      std::ranges::transform(values.row(rows[i]), patterns.row(conditions_.of_row[rows[i]]),
                             residuals.row(i).begin(), std::minus());
    }
    const auto weighted =
        weigh(std::move(patterns), std::move(residuals), floors, conditions_.sizes.size(), context);
    if (!weighted) return false;
    weighted->add_products(0, (sides_ - 1) * block_, sums, context);
  }
  return true;
}

bool NoiseRoute::add_with_one_noise(const Matrix& values, Matrix noise, Matrix& sums,
                                    const Context& context) const {
  Matrix patterns = average(values, {0, splits_.size()}, context);
  std::optional<WeightedPatterns> weighted;
  if (has_noise_) {
    remove_offset(noise);
    const std::vector<double> floors = noise_floors(noise);
    std::vector<double> mean(noise.columns());
    for (size_t i = 0; i < noise.rows(); ++i)
      add_scaled(noise.row(i), 1 / real(noise.rows()), mean);
    for (size_t i = 0; i < noise.rows(); ++i) add_scaled(mean, -1, noise.row(i));
    weighted = weigh(std::move(patterns), std::move(noise), floors, 1, context);
  } else {
    weighted.emplace(patterns, context);
  }
  if (!weighted) return false;
  for (size_t first = 0; first < splits_.size(); first += sides_)
    weighted->add_products(first * block_, (first + sides_ - 1) * block_, sums, context);
  return true;
}

bool NoiseRoute::run(Matrix values, Matrix noise, bool keeps_ties, double* entries,
                     const Context& context) const {
  remove_offset(values);
  Matrix sums(block_, block_, context);
  if (!(has_noise_ && noise.size() == 0
            ? add_with_own_noise(values, sums, context)
            : add_with_one_noise(values, std::move(noise), sums, context)))
    return false;
  if (!std::isfinite(sum_of(sums))) return false;
  const size_t n = conditions_.sizes.size();
  const double share = real(sides_) / real(splits_.size() * values.columns());
  const double least = sides_ == 1 ? 0 : -kInfinity;
  for_each_pair(n, [&](size_t position, size_t i, size_t j) {
    entries[position] =
        std::max(((sums(i, i) + sums(j, j)) - (sums(i, j) + sums(j, i))) * share, least);
  });
  // Weights from noise leave only the ties of equal patterns, which are exact.
  if (keeps_ties && !has_noise_) {
    const auto [lowest, highest] = simd::loops().bounds(sums.begin(), sums.size());
    const double error = 4 * sum_rounding(values.columns()) * std::max(-lowest, highest) * share;
    join_ties({entries, count_pairs(n)}, {.absolute = error}, context);
  }
  return true;
}

}  // namespace similis::rdm
