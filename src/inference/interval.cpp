// Intervals by the delete-d jackknife. A bootstrap would repeat rows, and a row is always its own
// copy's nearest neighbour in both inputs, which inflates kernel and neighbour measures.
#include <charconv>
#include <cmath>
#include <numeric>

#include "catalog/registry.hpp"
#include "engine/causes.hpp"
#include "inference/distributions.hpp"
#include "inference/draws.hpp"
#include "inference/shuffler.hpp"
#include "support/random.hpp"

namespace similis {
namespace {

constexpr double kShareKept = 0.8;
constexpr size_t kLeastUnits = 5;

double statistic_of(const std::vector<double>& values) {
  return values.size() == 1 ? values[0] : values[0] - values[1];
}

/// The rows keep their original order, since folds and batches depend on it.
std::vector<size_t> draw_rows(const std::vector<std::vector<size_t>>& units, size_t kept,
                              Random random) {
  std::vector<size_t> chosen(units.size());
  std::iota(chosen.begin(), chosen.end(), 0);
  random.shuffle(chosen);
  std::vector<size_t> rows;
  for (size_t k = 0; k < kept; ++k)
    rows.insert(rows.end(), units[chosen[k]].begin(), units[chosen[k]].end());
  std::ranges::sort(rows);
  return rows;
}

std::vector<Layer> pick_from_layers(std::vector<Layer> layers, const std::vector<size_t>& rows) {
  for (Layer& layer : layers)
    layer.representation = Representation(
        std::make_shared<const CachedMatrix>(layer.representation.input()->pick(rows)));
  return layers;
}

/// The mean difference between two models when the target's rows are shuffled. Most measures give
/// a wider model a closer score by chance alone.
double difference_by_chance(const std::vector<Layer>& models, const std::vector<Layer>& target,
                            const Measures& measures, std::uint64_t seed, const Context& context) {
  constexpr size_t kShuffles = 4;
  Options quiet = context.options();
  quiet.cautions = false;
  std::vector<double> differences;
  for (size_t draw = 0; draw < kShuffles; ++draw) {
    std::vector<size_t> rows(target.front().representation.input()->sample_count());
    std::iota(rows.begin(), rows.end(), 0);
    Random(~seed, draw).shuffle(rows);
    const std::vector<Layer> shuffled = pick_from_layers(target, rows);
    differences.push_back(
        statistic_of(score_grid(Layout(models, shuffled), measures, context.with(quiet)).values));
  }
  // A mean that is within its own error of 0 says nothing.
  const double mean = sum_of(differences) / kShuffles;
  return mean * mean > 4 * Moments(differences).variance ? mean : 0;
}

Cause chance_caution(double difference, double chance) {
  const auto spell = [](double value) {
    std::array<char, 32> text{};
    return std::string(text.data(), std::to_chars(text.data(), text.data() + text.size(), value,
                                                  std::chars_format::general, 2)
                                        .ptr);
  };
  return {0,
          RemarkKind::chance,
          concat("the difference is ", spell(difference),
                 ", but with the rows of Y shuffled it is ", spell(chance),
                 ", so it reflects the models' widths or spectra more than their likeness to Y; "
                 "use an unbiased or cross-validated measure"),
          {0}};
}

}  // namespace

Interval interval(const Representation& x, const Representation& y, std::string_view measure,
                  const std::optional<Representation>& rival, const Resampling& resampling,
                  const Options& options) {
  constexpr size_t kMostDraws = 10'000'000;
  if (!(resampling.level > 0 && resampling.level < 1))
    refuse("the level must lie between 0 and 1, not ", resampling.level);
  if (resampling.count < 2 || resampling.count > kMostDraws)
    refuse("an interval takes from 2 to ", kMostDraws, " resamples, not ", resampling.count);
  const Measures measures = {resolve_measure(measure)};
  std::vector<Layer> models = {{"X", x}};
  if (rival) models.push_back({"versus", *rival});
  const std::vector<Layer> target = {{"Y", y}};
  const Layout layout(models, target);
  Call call(options, rough_operations(layout, measures) * real(resampling.count));
  const Context context(call);
  check_inputs(layout, measures, context);
  if (!std::ranges::all_of(layout.inputs(), [&](const CachedMatrixPtr& input) {
        return input->design() == measures[0]->measure->design();
      }))
    refuse("an interval of ", measures[0]->name, " draws whole trials, but a matrix is only one");
  const auto units = rows_of_groups(options.groups, common_rows(layout, "an interval"));
  if (units.size() < kLeastUnits)
    refuse("an interval needs at least ", kLeastUnits, " ",
           options.groups.empty() ? x.input()->sample_noun() : "groups", ", but there are ",
           units.size());
  Scores scores = score_grid(layout, measures, context.step(0));

  const auto kept = static_cast<size_t>(kShareKept * real(units.size()));
  std::vector<double> drawn(resampling.count);
  const auto score = [&](size_t draw, const Context& own) {
    const std::vector<size_t> rows = draw_rows(units, kept, Random(resampling.seed, draw));
    Options subset{.precision = options.precision, .route = options.route, .cautions = false};
    for (size_t k = 0; k < rows.size() && !options.groups.empty(); ++k)
      subset.groups.push_back(options.groups[rows[k]]);
    subset.controls = pick_from_layers(options.controls, rows);
    const std::vector<Layer> some_models = pick_from_layers(models, rows);
    const std::vector<Layer> some_target = pick_from_layers(target, rows);
    return score_grid(Layout(some_models, some_target), measures, own.with(subset)).values;
  };
  for_each_draw(
      {0, drawn.size()}, measures, context, score,
      [&](size_t draw, const std::vector<double>& values) { drawn[draw] = statistic_of(values); });

  const Moments moments(drawn);
  const double value = statistic_of(scores.values);
  const double error = std::sqrt(moments.variance * real(kept) / real(units.size() - kept));
  const double reach = error * student_critical((1 - resampling.level) / 2,
                                                std::min(real(units.size()), moments.count) - 1);
  const Traits& traits = measures[0]->traits;
  const double least = rival ? traits.low - traits.high : traits.low;
  const double most = rival ? traits.high - traits.low : traits.high;
  if (rival && options.cautions && std::abs(value) > reach && why_untestable(measure).empty()) {
    const double chance =
        difference_by_chance(models, target, measures, resampling.seed, context.step(0));
    if (chance / value >= 0.5) scores.causes.push_back(chance_caution(value, chance));
  }
  call.finish();
  return {with_remarks_listed(std::move(scores)),
          value,
          std::max(value - reach, least),
          std::min(value + reach, most),
          error,
          drawn.size() - static_cast<size_t>(moments.count)};
}

}  // namespace similis
