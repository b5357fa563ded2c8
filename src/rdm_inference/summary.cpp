#include "rdm_inference/summary.hpp"

#include <cmath>

#include "inference/distributions.hpp"
#include "linalg/matrix.hpp"
#include "rdm/condensed.hpp"
#include "support/text.hpp"

namespace similis::rdm {
namespace {

using Over = EvaluationSettings::Over;

/// A column of a table, less another if there is one.
struct Contrast {
  // Not a std::optional, which GCC takes for uninitialised under the sanitizers.
  static constexpr size_t kNoColumn = std::numeric_limits<size_t>::max();

  size_t plus;
  size_t minus = kNoColumn;

  [[nodiscard]] bool is_difference() const { return minus != kNoColumn; }

  [[nodiscard]] std::vector<double> of(const Table& table) const {
    std::vector<double> values;
    for (size_t row = 0; row < table.rows; ++row)
      values.push_back(table.at(row, plus) - (is_difference() ? table.at(row, minus) : 0));
    return values;
  }
};

Table columns_of(const Table& table, Range columns) {
  Table part{table.rows, columns.size, {}};
  for (size_t k = 0; k < table.rows * columns.size; ++k)
    part.values.push_back(table.at(k / columns.size, columns.begin + k % columns.size));
  return part;
}

/// Tests each pair of models, and each model against 0 and the lower ceiling (column `models`).
template <class Against, class Between>
Tests run_tests(size_t models, const Against& against, const Between& between) {
  Tests tests{{models, models, std::vector(models * models, 1.0)}, {}, {}};
  for (size_t m = 0; m < models; ++m) {
    tests.zero.push_back(against(Contrast{m}));
    tests.noise.push_back(against(Contrast{m, models}));
  }
  for_each_pair(models, [&](size_t, size_t a, size_t b) {
    tests.pairwise.values[a * models + b] = tests.pairwise.values[b * models + a] =
        between(Contrast{a, b});
  });
  return tests;
}

/// `table` has the columns of a Drawn, and variance(contrast) is that of the contrast's mean.
template <class Variance>
Evaluation summarise(const Table& table, double degrees_of_freedom, const Variance& variance) {
  const size_t models = table.columns - 2;
  Evaluation result;
  result.scores = columns_of(table, {0, models});
  result.ceilings = columns_of(table, {models, 2});
  result.ceiling_variances = {models, 2, {}};
  result.degrees_of_freedom = degrees_of_freedom;
  for (size_t m = 0; m < models; ++m) {
    result.means.push_back(Moments(Contrast{m}.of(table)).mean);
    result.variances.push_back(variance(Contrast{m}));
    for (const size_t ceiling : {models, models + 1})
      result.ceiling_variances.values.push_back(variance(Contrast{m, ceiling}));
  }
  for_each_pair(models, [&](size_t, size_t a, size_t b) {
    result.pair_variances.push_back(variance(Contrast{a, b}));
  });
  const auto t_test = [&](const Contrast& contrast) {
    const double t =
        Moments(contrast.of(table)).mean / std::sqrt(std::max(variance(contrast), kEpsilon));
    return contrast.is_difference() ? 2 * student_tail(std::abs(t), degrees_of_freedom)
                                    : student_tail(t, degrees_of_freedom);
  };
  result.t_tests = run_tests(models, t_test, t_test);
  return result;
}

/// The variance over draws, less the share that the random splits have added.
double variance_over_draws(const Drawn& drawn, const Contrast& contrast) {
  std::vector<double> means(drawn.front().rows);
  double single = 0;
  const double splits = real(drawn.size());
  for (const Table& split : drawn) {
    const std::vector<double> values = contrast.of(split);
    add_scaled(values, 1 / splits, means);
    single += Moments(values).variance / splits;
  }
  return splits == 1 ? single
                     : std::max((splits * Moments(means).variance - single) / (splits - 1), 0.0);
}

}  // namespace

Table mean_over_splits(const Drawn& drawn) {
  Table mean{drawn.front().rows, drawn.front().columns,
             std::vector<double>(drawn.front().values.size())};
  for (const Table& split : drawn) add_scaled(split.values, 1 / real(drawn.size()), mean.values);
  return mean;
}

Evaluation summarise_subjects(const Table& table) {
  Evaluation result = summarise(table, real(table.rows) - 1, [&](const Contrast& contrast) {
    return Moments(contrast.of(table)).variance / real(table.rows);
  });
  result.ceilings = {1, 2, {result.ceilings.at(0, 0), result.ceilings.at(0, 1)}};
  const auto wilcoxon = [&](const Contrast& contrast) {
    return table.rows > 1 ? signed_rank_p(contrast.of(table)) : kNaN;
  };
  result.other_tests = run_tests(table.columns - 2, wilcoxon, wilcoxon);
  return result;
}

Evaluation summarise_bootstrap(const Bootstrap& bootstrap) {
  const double subjects = real(bootstrap.subjects);
  const double conditions = real(bootstrap.conditions);
  const double a = subjects / (subjects - 1);
  const double b = conditions / (conditions - 1);
  const Over over = bootstrap.over;
  const double units = over == Over::subjects     ? subjects
                       : over == Over::conditions ? conditions
                                                  : std::min(subjects, conditions);
  const Table table = mean_over_splits(bootstrap.drawn);
  const size_t models = table.columns - 2;
  const auto varies = [&](const Contrast& contrast) {
    return bootstrap.scores_vary &&
           (bootstrap.ceilings_vary || !contrast.is_difference() || contrast.minus < models);
  };
  Evaluation result = summarise(table, units - 1, [&](const Contrast& contrast) {
    if (!varies(contrast)) return kNaN;
    const double both = variance_over_draws(bootstrap.drawn, contrast);
    if (over != Over::dual) return both * units / (units - 1);
    const double s = variance_over_draws(bootstrap.subjects_only, contrast);
    const double c = variance_over_draws(bootstrap.conditions_only, contrast);
    return std::min(std::max({a * s + b * c - a * b * (both - s - c), a * s, b * c}), both);
  });
  for (size_t m = 0; m < models; ++m) {
    const double kept = Moments(Contrast{m}.of(table)).count;
    if (kept > 0 || models == 1)
      result.dropped = std::max(result.dropped, table.rows - static_cast<size_t>(kept));
  }
  const auto tally = [&](const Contrast& contrast) {
    std::array<double, 3> below_equal_above{};
    if (!varies(contrast)) return below_equal_above;
    for (const double value : contrast.of(table)) {
      if (!std::isnan(value)) ++below_equal_above.at(value < 0 ? 0 : value == 0 ? 1 : 2);
    }
    return below_equal_above;
  };
  result.other_tests = run_tests(
      models,
      [&](const Contrast& contrast) {
        const auto [below, equal, above] = tally(contrast);
        return below + equal + above == 0
                   ? kNaN
                   : std::min(1.0, ((contrast.is_difference() ? above : below) + equal + 1) /
                                       (below + equal + above));
      },
      [&](const Contrast& contrast) {
        const auto [below, equal, above] = tally(contrast);
        const double draws = below + equal + above;
        return draws == 0
                   ? kNaN
                   : (1 +
                      2 * (draws - 1) *
                          (below + above == 0 ? 0.5 : std::min(below, above) / (below + above))) /
                         draws;
      });
  return result;
}

double interval_reach(double level, double degrees_of_freedom) {
  if (!(level > 0 && level < 1)) refuse("the level must lie between 0 and 1, not ", level);
  return student_critical((1 - level) / 2, degrees_of_freedom);
}

}  // namespace similis::rdm
