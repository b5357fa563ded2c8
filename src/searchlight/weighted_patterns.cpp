#include "searchlight/weighted_patterns.hpp"

#include <cmath>
#include <functional>
#include <utility>

namespace similis::rdm {
namespace {

constexpr size_t kLine = WeightedPatterns::kAlignment;
// The condition number is at most the channels over the weight of the shrinkage.
constexpr double kLeastShrinkage = 1e-5;

Matrix panels_of_rows(const Matrix& matrix, const Context& context) {
  const size_t depth = matrix.columns();
  Matrix panels = Matrix::unfilled(round_up(matrix.rows(), kLine), depth, context);
  for (size_t first = 0; first < matrix.rows(); first += kLine) {
    simd::typed<double>().interleave(matrix.row(first).data(),
                                     {std::min(kLine, matrix.rows() - first), depth, depth},
                                     panels.row(first).data());
  }
  return panels;
}

Matrix panels_of_columns(Dense<const double> matrix, const Context& context) {
  Matrix panels = Matrix::unfilled(round_up(matrix.columns, kLine), matrix.rows, context);
  simd::typed<double>().deal_columns(matrix.data, {matrix.rows, matrix.columns, matrix.stride},
                                     panels.begin(), matrix.rows);
  return panels;
}

/// The products of the rows with each other, by strips, since a region can be large.
void multiply_upper(const Matrix& panels, Matrix& tile, const Context& context) {
  const Range all{0, panels.rows()};
  for (size_t piece = 0; piece < all.pieces(4 * simd::kTileUnit); ++piece) {
    context.checkpoint();
    const Range strip = all.piece(piece, 4 * simd::kTileUnit);
    const double* rows = panels.row(strip.begin).data();
    simd::typed<double>().dot_products({rows, rows, panels.columns()},
                                       {strip.size, all.size - strip.begin, tile.columns(), true},
                                       false, &tile(strip.begin, strip.begin));
  }
}

void scale_each_row(Matrix& matrix, const std::vector<double>& scales) {
  for (size_t i = 0; i < matrix.rows(); ++i)
    std::ranges::transform(matrix.row(i), scales, matrix.row(i).begin(), std::multiplies());
}

/// The weight of the diagonal in "shrinkage_diag". `correlations` is the sum of their squares, over
/// the pairs of channels.
double diagonal_weight(const Matrix& unit_residuals, double correlations, double dof) {
  if (!(correlations > 0)) return 1;
  std::vector<double> squares(unit_residuals.columns());
  double fourth_moments = 0;
  for (size_t i = 0; i < unit_residuals.rows(); ++i) {
    std::ranges::transform(unit_residuals.row(i), squares.begin(), [](double z) { return z * z; });
    const double sum = sum_of(squares);
    fourth_moments += (sum * sum - squared_norm(squares)) / 2;
  }
  const double rows = real(unit_residuals.rows());
  return std::clamp(rows / (dof * dof) * (fourth_moments * (rows - 1) / correlations - 1), 0.0,
                    1.0);
}

/// Turns [UᵀU | B] into [U | U⁻ᵀB], a panel of rows at a time. Only the upper triangle counts.
void eliminate(Matrix& tile, const Context& context) {
  const size_t rows = tile.rows();
  const size_t width = tile.columns();
  Matrix packed = Matrix::unfilled(width + rows, kLine, context);
  double* columns = packed.begin();
  double* negated = packed.row(width).data();
  for (size_t first = 0; first < rows; first += kLine) {
    const size_t next = first + kLine;
    for (size_t k = first; k < next; ++k) {
      const std::span<double> row = tile.row(k).subspan(first);
      for (size_t j = first; j < k; ++j) add_scaled(tile.row(j).subspan(first), -tile(j, k), row);
      const double scale = 1 / std::sqrt(tile(k, k));
      for (double& value : row) value *= scale;
    }
    if (next == rows) return;
    simd::typed<double>().deal_columns(&tile(first, next), {kLine, width - next, width}, columns,
                                       kLine);
    std::transform(columns, columns + (rows - next) * kLine, negated, std::negate());
    simd::typed<double>().dot_products({negated, columns, kLine},
                                       {rows - next, width - next, width, true}, true,
                                       &tile(next, next));
    context.checkpoint();
  }
}

}  // namespace

WeightedPatterns::WeightedPatterns(const Matrix& patterns, const Context& context) {
  terms_.push_back({panels_of_rows(patterns, context), 1});
}

WeightedPatterns::WeightedPatterns(Matrix patterns, Matrix residuals, std::vector<double> squares,
                                   double dof, bool shrinks, const Context& context) {
  for (double& value : squares) value = 1 / std::sqrt(value);
  scale_each_row(patterns, squares);
  const auto keep_plain = [&] { terms_.push_back({panels_of_rows(patterns, context), dof}); };
  if (!shrinks) {
    keep_plain();
    return;
  }
  scale_each_row(residuals, squares);
  const size_t channels = residuals.columns();
  const bool is_wide = channels > residuals.rows();
  const Matrix panels =
      is_wide ? panels_of_rows(residuals, context) : panels_of_columns(residuals, context);
  const size_t side = panels.rows();
  Matrix tile(side, side + patterns.rows(), context);
  multiply_upper(panels, tile, context);
  double correlations = simd::loops().sum_squares(tile.begin(), {side, side, tile.columns(), true});
  if (is_wide) {  // ZZᵀ has the norm of ZᵀZ, whose diagonal is 1
    for (size_t k = 0; k < side; ++k) correlations += tile(k, k) * tile(k, k) / 2;
    correlations -= real(channels) / 2;
  }
  const double weight = diagonal_weight(residuals, correlations, dof);
  if (weight == 1) keep_plain();
  if (weight == 1 || weight < kLeastShrinkage) return;
  for (size_t k = 0; k < side; ++k) tile(k, k) += weight / (1 - weight);
  if (is_wide) {
    terms_.push_back({panels_of_rows(patterns, context), dof / weight});
    simd::typed<double>().dot_products({panels.begin(), terms_.back().panels.begin(), channels},
                                       {side, patterns.rows(), tile.columns(), false}, false,
                                       &tile(0, side));
  } else {
    for (size_t j = 0; j < channels; ++j) {
      for (size_t i = 0; i < patterns.rows(); ++i) tile(j, side + i) = patterns(i, j);
    }
  }
  eliminate(tile, context);
  terms_.push_back({panels_of_columns(tile.part({0, side}, {side, patterns.rows()}), context),
                    is_wide ? -dof / weight : dof / (1 - weight)});
}

void WeightedPatterns::add_products(size_t left, size_t right, Matrix& sums,
                                    const Context& context) const {
  const size_t side = sums.rows();
  Matrix products = Matrix::unfilled(side, side, context);
  for (const auto& [panels, factor] : terms_) {
    simd::typed<double>().dot_products(
        {panels.row(left).data(), panels.row(right).data(), panels.columns()},
        {side, side, side, false}, false, products.begin());
    add_scaled(products, factor, sums);
  }
}

}  // namespace similis::rdm
