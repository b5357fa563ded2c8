#include "measures/predictivity/unit_correlations.hpp"

#include "representation/prep.hpp"

namespace similis {
namespace {

Matrix correlate_panels(const ColumnPanels<double>& x, const ColumnPanels<double>& y, Range columns,
                        const Context& context) {
  Matrix matrix = cross_product(x, y, columns, context);
  const double unit = 1 / (x.scaled().scale() * y.scaled().scale());
  for (double& entry : matrix) entry = std::clamp(entry * unit, -1.0, 1.0);
  return matrix;
}

}  // namespace

std::vector<size_t> Units::varying() const {
  std::vector<size_t> positions;
  for (size_t j = 0; j < varies.size(); ++j) {
    if (varies[j]) positions.push_back(j);
  }
  return positions;
}

Units units_of(const CachedMatrix& input, const Context& context) {
  Units units{apply_prep(apply_prep(unowned(input), "center", context), "unit_columns", context),
              {}};
  for (const double spread : units.columns->get(SummariseColumns{}, context)->spreads)
    units.varies.push_back(spread > 0);
  return units;
}

Units varying_units(const CachedMatrix& input, const Context& context) {
  Units units = units_of(input, context);
  if (units.varying().empty())
    throw Undefined("all its columns are constant, so they have no correlations", &input);
  return units;
}

Matrix correlations(const Units& x, const Units& y, const Context& context) {
  context.require(2 * real(x.varies.size()) * real(y.varies.size()) * sizeof(double));
  return correlate_panels(column_panels(*x.columns, Origin::zero, context),
                          column_panels(*y.columns, Origin::zero, context), {0, y.varies.size()},
                          context);
}

void BestMatches::offer(size_t own, size_t partner, double correlation) {
  constexpr double kRounding = 1e-13;  // a column and its multiple need not give the very same bits
  if (correlation <= correlations[own] + kRounding) return;
  correlations[own] = correlation;
  partners[own] = partner;
}

MatchesBothWays best_matches(const Units& x, const Units& y, bool among_varying,
                             const Context& context) {
  constexpr size_t kStrip = 384;
  const size_t p = x.varies.size();
  const Range all{0, y.varies.size()};
  MatchesBothWays best = {
      BestMatches{std::vector(p, -kInfinity), std::vector<size_t>(p)},
      BestMatches{std::vector(all.size, -kInfinity), std::vector<size_t>(all.size)}};
  const ColumnPanels<double> left = column_panels(*x.columns, Origin::zero, context);
  const ColumnPanels<double> right = column_panels(*y.columns, Origin::zero, context);
  for (size_t piece = 0; piece < all.pieces(kStrip); ++piece) {
    const Range columns = all.piece(piece, kStrip);
    const Matrix strip = correlate_panels(left, right, columns, context);
    for (size_t i = 0; i < p; ++i) {
      const bool is_candidate = x.varies[i] || !among_varying;
      for (size_t j = columns.begin; j < columns.end(); ++j) {
        if (!among_varying || y.varies[j]) best.of_x.offer(i, j, strip(i, j - columns.begin));
        if (is_candidate) best.of_y.offer(j, i, strip(i, j - columns.begin));
      }
    }
  }
  return best;
}

}  // namespace similis
