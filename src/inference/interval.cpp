// Intervals by the delete-d jackknife. A bootstrap would repeat rows, and a row is always its own
// copy's nearest neighbour in both inputs, which inflates kernel and neighbour measures.
#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <functional>
#include <map>
#include <numeric>
#include <span>

#include <similis/grid_intervals.hpp>

#include "catalog/registry.hpp"
#include "engine/causes.hpp"
#include "inference/distributions.hpp"
#include "inference/draws.hpp"
#include "inference/shuffler.hpp"
#include "representation/groups.hpp"
#include "support/random.hpp"

namespace similis {
namespace {

constexpr double kShareKept = 0.8;
constexpr size_t kLeastUnits = 5;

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

/// Some rows of layers. Those that are one input stay one, so that it is still reduced once.
class RowPicker {
 public:
  explicit RowPicker(const std::vector<size_t>& rows) : rows_(rows) {}

  std::vector<Layer> pick(std::vector<Layer> layers) {
    for (Layer& layer : layers) {
      const CachedMatrix& whole = *layer.representation.input();
      CachedMatrixPtr& part = picked_[&whole];
      if (!part) part = std::make_shared<const CachedMatrix>(whole.pick(rows_));
      layer.representation = Representation(part);
    }
    return layers;
  }

 private:
  const std::vector<size_t>& rows_;
  std::map<const CachedMatrix*, CachedMatrixPtr> picked_;
};

/// How far a statistic could move with other samples.
struct JackknifeError {
  double error;
  double freedom;
  size_t dropped;

  [[nodiscard]] double reach(double level) const {
    return error * student_critical((1 - level) / 2, freedom);
  }
};

/// A grid's scores on all rows, and on each subset of them.
class SubsetScores {
 public:
  SubsetScores(const Layout& layout, const Measures& measures, const Resampling& resampling,
               const Context& context)
      : count_(resampling.count) {
    constexpr size_t kMostDraws = 10'000'000;
    if (!(resampling.level > 0 && resampling.level < 1))
      refuse("the level must lie between 0 and 1, not ", resampling.level);
    if (count_ < 2 || count_ > kMostDraws)
      refuse("an interval takes from 2 to ", kMostDraws, " resamples, not ", count_);
    check_inputs(layout, measures, context);
    for (const auto& measure : measures) {
      if (!std::ranges::all_of(layout.inputs(), [&](const CachedMatrixPtr& input) {
            return input->design() == measure->measure->design();
          }))
        refuse("an interval of ", measure->name,
               " draws whole trials, but a matrix is only one; give trials × time × units");
    }
    const Options& options = context.options();
    const auto units = rows_of_groups(options.groups, common_rows(layout, "an interval"));
    if (units.size() < kLeastUnits)
      refuse("an interval needs at least ", kLeastUnits, " ",
             options.groups.empty() ? layout.inputs().front()->sample_noun() : "groups",
             ", but there are ", units.size());
    units_ = units.size();
    kept_ = static_cast<size_t>(kShareKept * real(units_));
    const size_t cells = measures.size() * layout.rows().size() * layout.columns().size();
    context.require(real(cells) * real(count_) * sizeof(double));
    scores = score_grid(layout, measures, context.step(0));

    const auto score = [&](size_t draw, const Context& own) {
      const std::vector<size_t> rows = draw_rows(units, kept_, Random(resampling.seed, draw));
      Options subset{.precision = options.precision, .route = options.route, .cautions = false};
      for (size_t k = 0; k < rows.size() && !options.groups.empty(); ++k)
        subset.groups.push_back(options.groups[rows[k]]);
      RowPicker picker(rows);
      subset.controls = picker.pick(options.controls);
      const std::vector<Layer> down = picker.pick(layout.rows());
      const std::vector<Layer> across = picker.pick(layout.columns());
      return score_grid(Layout(down, across), measures, own.with(subset)).values;
    };
    drawn_.resize(cells * count_);
    for_each_draw({0, count_}, measures, context, score,
                  [&](size_t draw, const std::vector<double>& values) {
                    for (size_t cell = 0; cell < cells; ++cell)
                      drawn_[cell * count_ + draw] = values[cell];
                  });
  }

  [[nodiscard]] JackknifeError error_of(size_t cell) const { return error_from(draws_of(cell)); }

  [[nodiscard]] JackknifeError error_of_difference(size_t first, size_t second) const {
    std::vector<double> differences(count_);
    std::ranges::transform(draws_of(first), draws_of(second), differences.begin(), std::minus{});
    return error_from(differences);
  }

  Scores scores;

 private:
  [[nodiscard]] std::span<const double> draws_of(size_t cell) const {
    return std::span(drawn_).subspan(cell * count_, count_);
  }

  [[nodiscard]] JackknifeError error_from(std::span<const double> draws) const {
    const Moments moments(draws);
    return {std::sqrt(moments.variance * real(kept_) / real(units_ - kept_)),
            std::min(real(units_), moments.count) - 1, count_ - static_cast<size_t>(moments.count)};
  }

  size_t count_;
  size_t units_ = 0;
  size_t kept_ = 0;
  std::vector<double> drawn_;  ///< by cell, then subset
};

/// The closest defined score among some cells; the first if there is none.
size_t closest_cell(const std::vector<double>& values, Range cells, double sign) {
  size_t best = cells.begin;
  for (size_t cell = cells.begin; cell < cells.end(); ++cell) {
    if (std::isnan(values[best]) || sign * values[cell] > sign * values[best]) best = cell;
  }
  return best;
}

/// A cell of the first model must beat every cell of the second, so it takes the largest of those
/// p-values. Any of the first's cells may do so, for which Bonferroni's factor allows.
double p_of_closest(const SubsetScores& subsets, Range first, Range second, double sign,
                    const Context& context) {
  const std::vector<double>& values = subsets.scores.values;
  double least = kNaN;
  double tried = 0;
  for (size_t a = first.begin; a < first.end(); ++a) {
    context.checkpoint();
    double largest = kNaN;
    for (size_t b = second.begin; b < second.end(); ++b) {
      const double lead = sign * (values[a] - values[b]);
      if (std::isnan(lead)) continue;
      const JackknifeError spread = subsets.error_of_difference(a, b);
      // Two forms of one input differ by rounding alone, and perhaps in the same way in each
      // subset.
      const bool is_tie = std::abs(lead) <= 1e-10 * std::abs(values[a]);
      const double p = is_tie || !(spread.freedom > 0) ? 1
                       : spread.error == 0             ? (lead > 0 ? 0 : 1)
                                           : student_tail(lead / spread.error, spread.freedom);
      largest = std::fmax(largest, p);
    }
    tried += std::isnan(largest) ? 0 : 1;
    least = std::fmin(least, largest);
  }
  return std::min(least * tried, 1.0);
}

/// The mean difference between two models when their targets' rows are shuffled. Most measures give
/// a wider model a closer score by chance alone.
double difference_by_chance(const std::vector<Layer>& models, const std::vector<Layer>& targets,
                            const Measures& measures, std::uint64_t seed, const Context& context) {
  constexpr size_t kShuffles = 4;
  Options quiet = context.options();
  quiet.cautions = false;
  std::vector<double> differences;
  for (size_t draw = 0; draw < kShuffles; ++draw) {
    std::vector<size_t> rows(targets.front().representation.input()->sample_count());
    std::iota(rows.begin(), rows.end(), 0);
    Random(~seed, draw).shuffle(rows);
    std::vector<double> values;
    for (size_t k = 0; k < models.size(); ++k) {
      const std::vector<Layer> model = {models[k]};
      const std::vector<Layer> shuffled = RowPicker(rows).pick({targets[k]});
      values.push_back(
          score_grid(Layout(model, shuffled), measures, context.with(quiet)).values.front());
    }
    differences.push_back(values[0] - values[1]);
  }
  // A mean that is within its own error of 0 says nothing.
  const double mean = sum_of(differences) / kShuffles;
  return mean * mean > 4 * Moments(differences).variance ? mean : 0;
}

Cause chance_caution(double difference, double chance, size_t cell) {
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
          {static_cast<std::uint32_t>(cell)}};
}

}  // namespace

GridIntervals grid_intervals(const std::vector<Layer>& rows, const std::vector<Layer>& columns,
                             const std::vector<std::string>& measures, const Resampling& resampling,
                             const Options& options) {
  const Layout layout(rows, columns);
  const Measures found = find_measures(measures, layout.inputs(), options.controls);
  Call call(options, rough_operations(layout, found) * real(resampling.count));
  const Context context(call);
  const SubsetScores subsets(layout, found, resampling, context);
  GridIntervals result{subsets.scores, {}, {}, {}};
  const size_t cells = rows.size() * columns.size();
  for (size_t m = 0; m < found.size(); ++m) {
    Cause gaps{m,
               RemarkKind::caution,
               "some subsets of the rows have no score, and the interval leaves them out",
               {}};
    for (size_t cell = 0; cell < cells; ++cell) {
      context.checkpoint();
      const double value = result.scores.values[m * cells + cell];
      const JackknifeError spread = subsets.error_of(m * cells + cell);
      const double reach = spread.reach(resampling.level);
      result.low.push_back(std::max(value - reach, found[m]->traits.low));
      result.high.push_back(std::min(value + reach, found[m]->traits.high));
      result.standard_errors.push_back(std::isnan(value) ? kNaN : spread.error);
      if (spread.dropped > 0 && !std::isnan(value))
        gaps.cells.push_back(static_cast<std::uint32_t>(cell));
    }
    if (!gaps.cells.empty()) result.scores.causes.push_back(std::move(gaps));
  }
  std::ranges::stable_sort(result.scores.causes, {}, &Cause::measure);
  call.finish();
  return result;
}

CloserTest closer(const std::vector<Layer>& first, const std::vector<Layer>& second,
                  const std::vector<Layer>& target, std::string_view measure,
                  const Resampling& resampling, const Options& options) {
  if (first.empty() || second.empty() || target.empty())
    refuse("both models and the target need at least one layer");
  const Measures measures = {resolve_measure(measure)};
  const Traits& traits = measures[0]->traits;
  std::vector<Layer> models = first;
  models.insert(models.end(), second.begin(), second.end());
  const Layout layout(models, target);
  Call call(options, rough_operations(layout, measures) * real(resampling.count));
  const Context context(call);
  const SubsetScores subsets(layout, measures, resampling, context);

  const double sign = traits.closer == Direction::higher ? 1 : -1;
  const size_t width = target.size();
  const Range ours{0, first.size() * width};
  const Range theirs{ours.size, second.size() * width};
  Scores scores = subsets.scores;
  const size_t a = closest_cell(scores.values, ours, sign);
  const size_t b = closest_cell(scores.values, theirs, sign);
  const double value = scores.values[a] - scores.values[b];
  const JackknifeError spread = subsets.error_of_difference(a, b);
  const double reach = spread.reach(resampling.level);
  const double p_value = p_of_closest(subsets, ours, theirs, sign, context);
  const bool is_finding = std::abs(value) > reach || p_value < 1 - resampling.level;
  if (options.cautions && is_finding && why_untestable(measure).empty()) {
    const double chance = difference_by_chance({models[a / width], models[b / width]},
                                               {target[a % width], target[b % width]}, measures,
                                               resampling.seed, context.step(0));
    if (chance / value >= 0.5) scores.causes.push_back(chance_caution(value, chance, a));
  }
  call.finish();
  return {{with_remarks_listed(std::move(scores)), value,
           std::max(value - reach, traits.low - traits.high),
           std::min(value + reach, traits.high - traits.low), spread.error, spread.dropped},
          p_value,
          a,
          b};
}

Interval interval(const Representation& x, const Representation& y, std::string_view measure,
                  const std::optional<Representation>& rival, const Resampling& resampling,
                  const Options& options) {
  const std::vector<Layer> model = {{"X", x}};
  const std::vector<Layer> target = {{"Y", y}};
  if (rival) {
    CloserTest test = closer(model, {{"versus", *rival}}, target, measure, resampling, options);
    return std::move(static_cast<Interval&>(test));
  }
  const Measures measures = {resolve_measure(measure)};
  const Layout layout(model, target);
  Call call(options, rough_operations(layout, measures) * real(resampling.count));
  const SubsetScores subsets(layout, measures, resampling, Context(call));
  const double value = subsets.scores.values.front();
  const JackknifeError spread = subsets.error_of(0);
  const double reach = spread.reach(resampling.level);
  call.finish();
  return {with_remarks_listed(subsets.scores),
          value,
          std::max(value - reach, measures[0]->traits.low),
          std::min(value + reach, measures[0]->traits.high),
          spread.error,
          spread.dropped};
}

}  // namespace similis
