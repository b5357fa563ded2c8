// Permutation tests of any measure. The definitions are those of the calibrated-similarity package.
#include <cmath>

#include "catalog/registry.hpp"
#include "inference/draws.hpp"
#include "inference/shuffler.hpp"
#include "representation/prep.hpp"

namespace similis {
namespace {

/// Positive if a value is closer than another.
double sign_of(const NamedMeasure& named) {
  return named.traits.closer == Direction::higher ? 1 : -1;
}

/// A permutation that changes nothing must count, whatever the order of its sums.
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
         (named.family->declaration.traits(named.settings).invariances & kColumnOrder) != 0;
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
  std::erase_if(tested, [](const MeasurePtr& named) { return ignores_pairing(*named); });
  const Shuffler shuffler(
      tested.empty() ? layout.inputs().front()->rows() : common_rows(layout, "a permutation test"),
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
            if (!(sign_of(*measures[m]) * (extreme - value) > 0)) extreme = value;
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

}  // namespace

std::string why_untestable(std::string_view measure) {
  return ignores_pairing(*resolve_measure(measure))
             ? "it ignores how the rows are paired, so a permutation test means nothing for it"
             : "";
}

NullTally tally_null(const std::vector<Layer>& rows, const std::vector<Layer>& columns,
                     const std::vector<std::string>& measures, const std::vector<double>& observed,
                     const Permutations& permutations, Part draws, const Options& options) {
  const Layout layout(rows, columns);
  const Measures named = find_measures(measures, layout.inputs());
  Call call(options);
  const Context context(call);
  check_inputs(layout, named, context);
  NullTally tally = run_null(layout, named, observed, permutations, draws, context);
  call.finish();
  return tally;
}

PValues p_values(const std::vector<std::string>& measures, const std::vector<double>& observed,
                 const NullTally& tally) {
  if (measures.empty() || tally.extremes.rows != measures.size() ||
      tally.reached.size() != observed.size() || tally.defined.size() != observed.size())
    refuse("the tally is not that of these scores");
  const size_t cells = observed.size() / measures.size();
  PValues result;
  for (size_t m = 0; m < measures.size(); ++m) {
    const MeasurePtr named = resolve_measure(measures[m]);
    const auto* row = &tally.extremes.values[m * tally.extremes.columns];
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

Calibration calibrate(std::string_view measure, double observed, const NullTally& tally,
                      double alpha) {
  if (!(alpha > 0 && alpha < 1)) refuse("alpha must lie between 0 and 1, not ", alpha);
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

PermutationTest permutation_test(const Representation& x, const Representation& y,
                                 std::string_view measure, const Permutations& permutations,
                                 double alpha, const Options& options) {
  const std::vector<std::string> names = {resolve_measure(measure)->name};
  if (const std::string reason = why_untestable(measure); !reason.empty())
    refuse(names[0], ": ", reason);
  Scores scores = pairwise({{"X", x}}, {{"Y", y}}, names, options);
  NullTally tally =
      tally_null({{"X", x}}, {{"Y", y}}, names, scores.values, permutations, {}, options);
  const double p_value = p_values(names, scores.values, tally).each[0];
  const Calibration calibration = calibrate(measure, scores.values[0], tally, alpha);
  return {std::move(scores), p_value, std::move(tally.extremes.values), calibration, tally.exact};
}

}  // namespace similis
