#include "representation/row_rounding.hpp"

namespace similis {

namespace {

/// Whether the rows, but for those of zeros, were brought to length 1.
bool has_unit_rows(const CachedMatrix& input, const ColumnSummary& summary,
                   const Context& context) {
  const auto is_one = [](double square) { return std::abs(square - 1) < 1e-12; };
  const double first = squared_norm(summary.first);
  if (summary.magnitude > 4 || (first != 0 && !is_one(first))) return false;
  const double scale = unit_scale(summary.magnitude);
  const auto squares = input.get(SquaredRowNorms{Origin::zero}, context);
  return std::ranges::all_of(
      *squares, [&](double square) { return square == 0 || is_one(square / scale / scale); });
}

}  // namespace

Rounding difference_rounding(const CachedMatrix& input, const Context& context) {
  const auto summary = input.get(SummariseColumns{}, context);
  const double scale =
      std::min(unit_scale(summary->spread), 0x1p100 * unit_scale(summary->magnitude));
  const double share = sum_rounding(input.columns());
  // Parallel rows need not be scaled to the very same bits.
  const double length_error = has_unit_rows(input, *summary, context) ? 2 * share * scale : 0;
  return {.absolute = length_error * length_error,
          .relative = 8 * share,
          .per_root = 16 * kLastDigit * (summary->magnitude * scale)};
}

Rounding distance_rounding(const CachedMatrix& input, std::span<const double> diagonal,
                           const Context& context) {
  if (input.kind() == Kind::rdm) return {};
  if (input.kind() == Kind::kernel) return {.cancelled = 16 * kLastDigit};  // entries are below 1
  Rounding rounding = difference_rounding(input, context);
  rounding.cancelled = 2 * sum_rounding(input.columns()) * std::ranges::max(diagonal);
  return rounding;
}

ProductRounding::ProductRounding(const CachedMatrix& input, std::span<const double> diagonal,
                                 const Context& context)
    : diagonal_(diagonal) {
  if (input.kind() != Kind::features) return;
  share_ = 2 * sum_rounding(input.columns());
  // The median, since one very long row must not blur the products of all the others.
  Buffer<double> squares(context.budget(), diagonal.size());
  double* end = std::ranges::remove_copy(diagonal, squares.begin(), 0.0).out;
  if (end == squares.begin()) return;
  double* middle = squares.begin() + (end - squares.begin() - 1) / 2;
  std::nth_element(squares.begin(), middle, end);
  typical_length_ = std::sqrt(*middle);
}

Rounding ProductRounding::operator()(size_t row) const {
  if (share_ == 0) return {};
  return {.absolute = share_ * typical_length_ * std::sqrt(diagonal_[row]), .relative = share_};
}

std::function<Rounding(size_t)> rounding_of_rows(const Gram<double>& gram, bool distances,
                                                 const Context& context) {
  if (!distances) return ProductRounding(gram.input(), gram.diagonal(), context);
  return [rounding = distance_rounding(gram.input(), gram.diagonal(), context)](size_t) {
    return rounding;
  };
}

}  // namespace similis
