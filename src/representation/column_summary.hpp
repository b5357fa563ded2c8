// One pass over an input that gives what centring, scaling and validation need.
#pragma once

#include <array>

#include "representation/cached_matrix.hpp"

namespace similis {

/// Everything is measured from the first row, so an offset costs no digits.
struct ColumnSummary {
  Buffer<double> first;
  Buffer<double> means;    ///< of x − first
  Buffer<double> spreads;  ///< the largest |x − first|
  double spread = 0;       ///< the largest of those; 0 if all rows are equal
  double magnitude =
      0;  ///< between the largest |x| and three times that; NaN if any x is not finite
};

struct SummariseColumns {
  [[nodiscard]] static ColumnSummary compute(const CachedMatrix& input, const Context& context);
  [[nodiscard]] static ColumnSummary reorder(const std::shared_ptr<const ColumnSummary>& original,
                                             const CachedMatrix& shuffled, const Context& context);
  bool operator==(const SummariseColumns&) const = default;
};

/// Reads all of `reader` by blocks and builds `kStatistics` numbers for each column, each from 0.
/// add(block, values, partials) folds a block, with stride kBlockColumns, into partial results that
/// lie kBlockColumns apart; merge(columns, partials) takes them, in a fixed order.
template <size_t kStatistics, class Add, class Merge>
void fold_columns(const BlockReader& reader, const Context& context, const Add& add,
                  const Merge& merge) {
  constexpr size_t kRowsPerTask = 1024;
  const Range all_rows{0, reader.rows()};
  const Range all_columns{0, reader.columns()};
  const size_t strips = all_columns.pieces(kBlockColumns);
  context.reduce<double>(
      all_rows.pieces(kRowsPerTask) * strips, kStatistics * kBlockColumns,
      [&](size_t task, double* partials, size_t) {
        const Range rows = all_rows.piece(task / strips, kRowsPerTask);
        const Range columns = all_columns.piece(task % strips, kBlockColumns);
        alignas(64) std::array<double, kBlockRows * kBlockColumns> values;
        for (size_t s = 0; s < kStatistics; ++s)
          std::fill_n(partials + s * kBlockColumns, columns.size, 0.0);
        for (size_t i = 0; i < rows.pieces(kBlockRows); ++i) {
          const Block block{rows.piece(i, kBlockRows), columns};
          reader.read(block, values.data(), kBlockColumns);
          add(block, values.data(), partials);
        }
      },
      [&](size_t task, const double* partials) {
        merge(all_columns.piece(task % strips, kBlockColumns), partials);
      });
}

}  // namespace similis
