#include "measures/column_match.hpp"

#include <utility>

#include "representation/cross_product.hpp"

namespace similis {
namespace {

/// ‖XP/a − Y/b‖², with the columns that have no partner counting whole.
double squared_mismatch(const ScaledReader& x, const ScaledReader& y, double a, double b,
                        const Assignment& assignment, const Context& context) {
  const Range all{0, x.rows()};
  double total = 0;
  for (size_t piece = 0; piece < all.pieces(kBlockRows); ++piece) {
    context.checkpoint();
    const Range rows = all.piece(piece, kBlockRows);
    Matrix left = read_block(x, {rows, {0, x.columns()}}, context);
    Matrix right = read_block(y, {rows, {0, y.columns()}}, context);
    for (size_t i = 0; i < rows.size; ++i) {
      for (size_t j = 0; j < x.columns(); ++j) {
        const std::ptrdiff_t partner = assignment.column_of_row[j];
        if (partner != kUnmatched)
          left(i, j) -= std::exchange(right(i, static_cast<size_t>(partner)), 0) * (a / b);
      }
    }
    total += squared_norm(left) / (a * a) + squared_norm(right) / (b * b);
  }
  return total;
}

}  // namespace

ColumnMatch match_columns(const CachedMatrix& x, const CachedMatrix& y, Origin origin,
                          const Cell& cell, const Context& context) {
  context.require(2 * real(x.columns()) * real(y.columns()) * sizeof(double));
  const Assignment best = best_assignment(cross_product(x, y, origin, context), context);
  cell.show("matching", "for each column of X, its column of Y, or −1 if it has none",
            best.column_of_row);
  ColumnMatch match{{}, true_norm(x, origin, context), true_norm(y, origin, context)};
  const double a = scaled_norm(x, origin, context);
  const double b = scaled_norm(y, origin, context);
  if (a * b == 0) return match;
  match.cosine = Cosine::of(best.total / (a * b));
  if (match.cosine.needs_direct_gap()) {
    match.cosine =
        Cosine::from_gap(squared_mismatch(ScaledReader(x, origin, context),
                                          ScaledReader(y, origin, context), a, b, best, context) /
                         2);
  }
  return match;
}

}  // namespace similis
