// Reads an input for taking products: entries are measured from an origin and scaled to about 1, so
// that no square overflows or underflows, even in float32. Comments call the result "scaled".
#pragma once

#include "representation/column_summary.hpp"
#include "simd/dispatch.hpp"

namespace similis {

/// `first_row` removes an offset as `mean` does, and keeps integers exact.
enum class Origin { zero, first_row, mean };

/// A power of two, so that multiplying by it is exact, which brings `magnitude` to [½, 1).
double unit_scale(double magnitude);

class ScaledReader final : public BlockReader {
 public:
  ScaledReader(const CachedMatrix& input, Origin origin, const Context& context);

  /// The factor that entries were multiplied by.
  [[nodiscard]] double scale() const { return scale_; }

  void read(Block block, double* out, size_t stride) const override;

  /// Reads a region serially and calls visit(block, values, extent) for each small block of it.
  template <class Visit>
  void walk(Block region, const Visit& visit) const {
    alignas(64) std::array<double, kBlockRows * kBlockColumns> values;
    const size_t stride = std::min(kBlockColumns, round_up(region.columns.size, 8));
    for (size_t i = 0; i < region.rows.pieces(kBlockRows); ++i) {
      for (size_t j = 0; j < region.columns.pieces(kBlockColumns); ++j) {
        const Block block{region.rows.piece(i, kBlockRows), region.columns.piece(j, kBlockColumns)};
        read(block, values.data(), stride);
        visit(block, values.data(), simd::Extent{block.rows.size, block.columns.size, stride});
      }
    }
  }

  /// Walks all rows of some columns in parallel. The blocks of any one row come in order.
  template <class Visit>
  void sweep(Range columns, const Context& context, const Visit& visit) const {
    constexpr size_t kEntriesPerTask = size_t{1} << 16U;
    const size_t step = round_up(divide_up(kEntriesPerTask, columns.size), kBlockRows);
    const Range all{0, rows()};
    context.for_each(all.pieces(step), [&](size_t task, size_t) {
      walk({all.piece(task, step), columns}, visit);
    });
  }

 private:
  const BlockReader* reader_;
  Origin origin_;
  std::shared_ptr<const ColumnSummary> summary_;
  double scale_;
};

/// The squared length of each row of the scaled input.
struct SquaredRowNorms {
  Origin origin;
  [[nodiscard]] Buffer<double> compute(const CachedMatrix& input, const Context& context) const;
  bool operator==(const SquaredRowNorms&) const = default;
};

/// The Frobenius norm of the scaled input.
double scaled_norm(const CachedMatrix& input, Origin origin, const Context& context);

/// The Frobenius norm, in the input's own units.
double true_norm(const CachedMatrix& input, Origin origin, const Context& context);

/// The squared lengths of the scaled, uncentred rows. Throws Undefined if a row is zero.
std::shared_ptr<const Buffer<double>> nonzero_row_norms(const CachedMatrix& input,
                                                        const Context& context);

/// Throws Undefined if one of these squared lengths of an input's scaled rows is zero or nearly so.
void require_directions(std::span<const double> squared_norms, const CachedMatrix& input);

}  // namespace similis
