// Stand-ins have the data's products of columns, but not the diagonal of its kernel. They serve the
// estimators that keep the diagonal; the others take its sums from the summary.
#include "kernels/stand_in_angles.hpp"

#include "representation/row_summary.hpp"

namespace similis {
namespace {

/// ⟨A, B⟩ under an estimator, for two sides whose kernels are divided by their traces.
double estimate_product(const KernelMoments& moments, size_t rows, Estimator estimator) {
  const Margins unscaled;
  const MarginProducts margins(moments.diagonals, rows);
  // The shifts depend only on the trace, so one centring serves both sides.
  const Centring centring(unscaled, margins, estimator);
  return centring.product(centring, margins, moments.product - moments.diagonals);
}

KernelAngle angle_from_summary(const CachedMatrix::Whole& x, const CachedMatrix::Whole& y,
                               const KernelAngleRequest& request, const Context& context) {
  constexpr double kRounding = 1e-12;
  const RowSummary& summary = *x.summary;
  const double divisor = divisor_for(request.estimator, request.divisor, summary.count);
  KernelAngle angle;
  double norms = 1;
  const auto measure_side = [&](size_t side) -> KernelAngle::Side {
    const double trace = kernel_trace(summary, side);
    if (!std::isfinite(trace))
      angle.undefined.emplace(
          "the squares of the entries lie beyond the range of float64; rescale the inputs");
    if (trace <= 0 || angle.undefined) return {};
    const KernelMoments own(summary, side, side, context);
    const double square = estimate_product(own, summary.count, request.estimator);
    if (square <= kRounding * own.product) return {-kInfinity, std::log(trace)};
    norms *= std::sqrt(square);
    return {std::log(trace) + std::log(square / divisor) / 2, std::log(trace)};
  };
  angle.x = measure_side(x.side);
  angle.y = measure_side(y.side);
  if (!angle.has_direction()) return angle;
  const KernelMoments cross(summary, x.side, y.side, context);
  angle.cosine = Cosine::of(estimate_product(cross, summary.count, request.estimator) / norms);
  return angle;
}

}  // namespace

std::vector<std::vector<KernelAngle>> stand_in_angles(const Grid& grid,
                                                      const std::vector<Demand>& demands,
                                                      const Context& context) {
  std::vector<Demand> with_diagonal = demands;
  std::erase_if(with_diagonal,
                [](const Demand& demand) { return !keeps_diagonal(demand.request.estimator); });
  auto from_rows = kernel_angles(grid, with_diagonal, context);
  auto next = from_rows.begin();
  std::vector<std::vector<KernelAngle>> angles;
  for (const Demand& demand : demands) {
    if (keeps_diagonal(demand.request.estimator)) {
      angles.push_back(std::move(*next++));
      continue;
    }
    angles.emplace_back();
    for (const Pair pair : grid.pairs)
      angles.back().push_back(angle_from_summary(*grid.inputs[pair.x]->stood_for(),
                                                 *grid.inputs[pair.y]->stood_for(), demand.request,
                                                 context));
  }
  return angles;
}

}  // namespace similis
