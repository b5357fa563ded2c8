// Permutation tests of any measure. The definitions are those of the calibrated-similarity package.
#include <cmath>

#include "catalog/registry.hpp"
#include "inference/draws.hpp"
#include "inference/shuffler.hpp"
#include "representation/prep.hpp"

namespace similis {
namespace {

/// 1 if higher scores are closer, and −1 if lower ones are.
double sign_of(const NamedMeasure& named) {
  return named.traits.closer == Direction::higher ? 1 : -1;
}

/// Keeps in `extreme` the closer of it and `value`. NaN stands for no value.
void keep_closer(double& extreme, double value, double sign) {
  if (!std::isnan(value) && !(sign * (extreme - value) > 0)) extreme = value;
}

/// Whether a draw is as close as the observed score. Rounding is forgiven, since a permutation that
/// changes nothing must count even though it sums in another order.
bool reaches(double value, double observed, const NamedMeasure& named, double rounding) {
  const double unit = std::isfinite(named.traits.high) ? 1 : std::abs(observed);
  return sign_of(named) * (value - observed) >= -rounding * unit;
}

double rounding_of(const Layout& layout, const Options& options) {
  const bool single = options.precision == Precision::automatic &&
                      std::ranges::any_of(layout.inputs(), &CachedMatrix::single_precision);
  return single ? 1e-6 : 1e-12;
}

bool ignores_pairing(const NamedMeasure& named) {
  if (!named.measure->pairs_rows()) return true;
  return transposes(named.prep) &&
         (named.family->declaration.traits(named.parsed).invariances & kColumnOrder) != 0;
}

std::string why_no_test(const NamedMeasure& named) {
  return ignores_pairing(named)
             ? "it ignores how the rows are paired, so a permutation test means nothing for it"
             : named.measure->why_untestable();
}

std::vector<Layer> shuffle_layers(const std::vector<Layer>& layers, Order order) {
  const auto shared = std::make_shared<const Order>(std::move(order));
  std::vector<Layer> shuffled;
  shuffled.reserve(layers.size());
  for (const auto& [label, representation] : layers)
    shuffled.push_back({label, Representation(std::make_shared<const CachedMatrix>(
                                   CachedMatrix::shuffle(representation.input(), shared)))});
  return shuffled;
}

NullTally run_null(const Layout& layout, const Measures& measures,
                   const std::vector<double>& observed, const Permutations& permutations, Part part,
                   const Context& context) {
  const size_t cells = layout.rows().size() * layout.columns().size();
  if (observed.size() != measures.size() * cells)
    refuse("there are ", observed.size(), " observed scores for a grid of ",
           measures.size() * cells);
  Measures tested = measures;
  std::erase_if(tested, [](const MeasurePtr& named) { return !why_no_test(*named).empty(); });
  const Shuffler shuffler(tested.empty() ? layout.inputs().front()->sample_count()
                                         : common_rows(layout, "a permutation test"),
                          context.options().groups, permutations);
  context.require(real(measures.size() * shuffler.count() * sizeof(double)));
  NullTally tally{
      std::vector<double>(observed.size()),
      std::vector<double>(observed.size()),
      {measures.size(), shuffler.count(), std::vector(measures.size() * shuffler.count(), kNaN)},
      shuffler.is_exact(),
      rounding_of(layout, context.options())};
  Options quiet = context.options();
  quiet.cautions = false;
  const auto score = [&](size_t draw, const Context& own) {
    const std::vector<Layer> columns = shuffle_layers(layout.columns(), shuffler[draw]);
    return score_grid(Layout(layout.rows(), columns), tested, own).values;
  };
  for_each_draw(
      tested.empty() ? Range{} : share_of(shuffler.count(), part), tested, context.with(quiet),
      score, [&](size_t draw, const std::vector<double>& values) {
        for (size_t m = 0, t = 0; t < tested.size(); ++m) {
          if (measures[m] != tested[t]) continue;
          double& extreme = tally.extremes.values[m * shuffler.count() + draw];
          for (size_t cell = 0; cell < cells; ++cell) {
            const double value = values[t * cells + cell];
            if (std::isnan(value) || std::isnan(observed[m * cells + cell])) continue;
            tally.defined[m * cells + cell] += 1;
            tally.reached[m * cells + cell] +=
                reaches(value, observed[m * cells + cell], *measures[m], tally.rounding) ? 1 : 0;
            keep_closer(extreme, value, sign_of(*measures[m]));
          }
          ++t;
        }
      });
  return tally;
}

/// The ⌈(1 − α) · count⌉-th of the values, from the far end.
double critical_value(std::vector<double> values, double sign, double alpha) {
  std::erase_if(values, [](double value) { return std::isnan(value); });
  if (values.empty()) return kNaN;
  std::ranges::sort(values, {}, [sign](double value) { return sign * value; });
  return values[static_cast<size_t>(std::max(1.0, std::ceil((1 - alpha) * real(values.size())))) -
                1];
}

/// Whether the tally has the sizes that one of this grid would have.
bool is_tally_of(const NullTally& tally, size_t measures, Shape grid) {
  const size_t scores = measures * grid.rows * grid.columns;
  return tally.reached.size() == scores && tally.defined.size() == scores &&
         tally.extremes.rows == measures &&
         tally.extremes.values.size() == measures * tally.extremes.columns;
}

PValues count_p_values(const std::vector<std::string>& measures, std::span<const double> observed,
                       const NullTally& tally) {
  const size_t cells = measures.empty() ? 0 : observed.size() / measures.size();
  if (measures.empty() || tally.reached.size() != observed.size() ||
      !is_tally_of(tally, measures.size(), {1, cells}))
    refuse("the tally is not that of these scores; it must come from the same inputs and measures");
  PValues result;
  result.each.reserve(observed.size());
  result.corrected.reserve(observed.size());
  for (size_t m = 0; m < measures.size(); ++m) {
    const MeasurePtr named = resolve_measure(measures[m]);
    const auto* row = tally.extremes.values.data() + m * tally.extremes.columns;
    std::vector<double> extremes(row, row + tally.extremes.columns);
    std::erase_if(extremes, [](double value) { return std::isnan(value); });
    std::ranges::sort(extremes, std::greater(),
                      [&](double value) { return sign_of(*named) * value; });
    for (size_t k = m * cells; k < (m + 1) * cells; ++k) {
      const auto end = std::ranges::partition_point(extremes, [&](double value) {
        return reaches(value, observed[k], *named, tally.rounding);
      });
      result.each.push_back(p_value_of(tally.reached[k], tally.defined[k], tally.exact));
      result.corrected.push_back(tally.defined[k] == 0
                                     ? kNaN
                                     : p_value_of(static_cast<double>(end - extremes.begin()),
                                                  real(extremes.size()), tally.exact));
    }
  }
  return result;
}

void check_alpha(double alpha) {
  if (!(alpha > 0 && alpha < 1)) refuse("alpha must lie between 0 and 1, not ", alpha);
}

}  // namespace

std::string why_untestable(std::string_view measure) {
  return why_no_test(*resolve_measure(measure));
}

void check_pair_test(std::string_view measure, double alpha) {
  check_alpha(alpha);
  if (const std::string reason = why_untestable(measure); !reason.empty())
    refuse(resolve_measure(measure)->name, ": ", reason);
}

NullTally tally_null(const std::vector<Layer>& rows, const std::vector<Layer>& columns,
                     const std::vector<std::string>& measures, const std::vector<double>& observed,
                     const Permutations& permutations, Part draws, const Options& options) {
  const Layout layout(rows, columns);
  const Measures named = find_measures(measures, layout.inputs(), options.controls);
  Call call(options);
  const Context context(call);
  check_inputs(layout, named, context);
  NullTally tally = run_null(layout, named, observed, permutations, draws, context);
  call.finish();
  return tally;
}

void join_tally(NullTally& whole, const NullTally& piece, const std::vector<std::string>& measures,
                const BlockPlace& place) {
  const auto& [grid, block, row, column] = place;
  if (block.rows > grid.rows || row > grid.rows - block.rows || block.columns > grid.columns ||
      column > grid.columns - block.columns)
    refuse("a block of ", block.rows, " × ", block.columns, " at row ", row, ", column ", column,
           " does not lie within a grid of ", grid.rows, " × ", grid.columns);
  if (!is_tally_of(piece, measures.size(), block)) refuse("the tally is not that of this block");
  const size_t draws = piece.extremes.columns;
  if (whole.extremes.rows == 0) {
    const std::vector<double> zeros(measures.size() * grid.rows * grid.columns);
    whole = {zeros, zeros, piece.extremes, piece.exact, piece.rounding};
  }
  if (!is_tally_of(whole, measures.size(), grid) || whole.extremes.columns != draws ||
      whole.exact != piece.exact)
    refuse("tallies can be joined only if they are of one grid and the same permutations");
  for (size_t m = 0, from = 0; m < measures.size(); ++m) {
    for (size_t i = 0; i < block.rows; ++i) {
      for (size_t j = 0; j < block.columns; ++j, ++from) {
        const size_t to = (m * grid.rows + row + i) * grid.columns + column + j;
        whole.reached[to] += piece.reached[from];
        whole.defined[to] += piece.defined[from];
      }
    }
    const double sign = sign_of(*resolve_measure(measures[m]));
    for (size_t k = m * draws; k < (m + 1) * draws; ++k)
      keep_closer(whole.extremes.values[k], piece.extremes.values[k], sign);
  }
  whole.rounding = std::max(whole.rounding, piece.rounding);
}

PValues p_values(const std::vector<std::string>& measures, const std::vector<double>& observed,
                 const NullTally& tally) {
  return count_p_values(measures, observed, tally);
}

GridTest conclude_grid(const std::vector<std::string>& measures, Shape grid,
                       std::span<const double> observed, const NullTally& tally) {
  if (!is_tally_of(tally, measures.size(), grid)) refuse("the tally is not that of this grid");
  GridTest test{count_p_values(measures, observed, tally), tally.extremes.columns, {}};
  const size_t cells = grid.rows * grid.columns;
  for (size_t m = 0; m < measures.size(); ++m) {
    const std::string reason = why_untestable(measures[m]);
    if (reason.empty()) continue;
    Cause cause{m, RemarkKind::untestable, reason, {}};
    for (size_t cell = 0; cell < cells; ++cell) {
      if (!std::isnan(observed[m * cells + cell]))
        cause.cells.push_back(static_cast<std::uint32_t>(cell));
    }
    if (!cause.cells.empty()) test.causes.push_back(std::move(cause));
  }
  return test;
}

Calibration calibrate(std::string_view measure, double observed, const NullTally& tally,
                      double alpha) {
  check_alpha(alpha);
  const MeasurePtr named = resolve_measure(measure);
  std::vector<double> all = tally.extremes.values;
  if (!tally.exact) all.push_back(observed);
  const double sign = sign_of(*named);
  const double threshold = critical_value(std::move(all), sign, alpha);
  const double best = sign > 0 ? named->traits.high : named->traits.low;
  const double excess =
      reaches(threshold, observed, *named, tally.rounding) ? 0 : sign * (observed - threshold);
  return {threshold, std::isfinite(best) && excess > 0
                         ? std::min(1.0, excess / (sign * (best - threshold)))
                         : excess};
}

PairTest conclude_pair(std::string_view measure, double observed, NullTally tally, double alpha) {
  check_pair_test(measure, alpha);
  const double p_value = p_values({std::string(measure)}, {observed}, tally).each[0];
  const Calibration calibration = calibrate(measure, observed, tally, alpha);
  return {p_value, std::move(tally.extremes.values), calibration, tally.exact};
}

PermutationTest permutation_test(const Representation& x, const Representation& y,
                                 std::string_view measure, const Permutations& permutations,
                                 double alpha, const Options& options) {
  check_pair_test(measure, alpha);
  const std::vector<std::string> names = {resolve_measure(measure)->name};
  Scores scores = pairwise({{"X", x}}, {{"Y", y}}, names, options);
  PairTest test = conclude_pair(
      measure, scores.values[0],
      tally_null({{"X", x}}, {{"Y", y}}, names, scores.values, permutations, {}, options), alpha);
  return {std::move(scores), test.p_value, std::move(test.null), test.calibration, test.exact};
}

}  // namespace similis
