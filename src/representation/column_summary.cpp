#include "representation/column_summary.hpp"

#include <cmath>

#include "simd/dispatch.hpp"

namespace similis {

ColumnSummary SummariseColumns::compute(const CachedMatrix& input, const Context& context) {
  const size_t p = input.columns();
  const auto& budget = context.budget();
  ColumnSummary summary{{budget, p}, {budget, p, 0.0}, {budget, p, 0.0}};
  input.reader()->read({{0, 1}, {0, p}}, summary.first.data(), p);
  fold_columns<2>(
      *input.reader(), context,
      [&](Block block, const double* values, double* partials) {
        simd::loops().summarise_columns(
            values, {block.rows.size, block.columns.size, kBlockColumns},
            &summary.first[block.columns.begin], partials, partials + kBlockColumns);
      },
      [&](Range columns, const double* partials) {
        for (size_t j = 0; j < columns.size; ++j) {
          double& spread = summary.spreads[columns.begin + j];
          summary.means[columns.begin + j] += partials[j];
          spread = std::max(spread, partials[kBlockColumns + j]);
        }
      });
  bool finite = true;
  for (size_t j = 0; j < p; ++j) {
    summary.means[j] /= real(input.rows());
    summary.spread = std::max(summary.spread, summary.spreads[j]);
    summary.magnitude =
        std::max(summary.magnitude, std::abs(summary.first[j]) + summary.spreads[j]);
    finite = finite && std::isfinite(summary.means[j]);
  }
  if (!finite) summary.magnitude = kNaN;
  return summary;
}

/// Any row of the input will do as the first.
ColumnSummary SummariseColumns::reorder(const std::shared_ptr<const ColumnSummary>& original,
                                        const CachedMatrix& /*shuffled*/, const Context& context) {
  const auto& budget = context.budget();
  return {original->first.copy(budget), original->means.copy(budget),
          original->spreads.copy(budget), original->spread, original->magnitude};
}

}  // namespace similis
