#include "rdm_inference/summary.hpp"

#include <cmath>

#include "inference/distributions.hpp"
#include "linalg/matrix.hpp"
#include "rdm/condensed.hpp"
#include "representation/block_reader.hpp"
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

/// `table` has the columns of a Drawn.
Evaluation summarise(const Table& table, double degrees_of_freedom, const Variances& variances) {
  const size_t models = table.columns - 2;
  Evaluation result;
  result.scores = columns_of(table, {0, models});
  result.ceilings = columns_of(table, {models, 2});
  result.variances = variances.models;
  result.pair_variances = variances.pairs;
  result.ceiling_variances = variances.ceilings;
  result.degrees_of_freedom = degrees_of_freedom;
  for (size_t m = 0; m < models; ++m) result.means.push_back(Moments(Contrast{m}.of(table)).mean);
  const auto variance = [&](const Contrast& contrast) {
    if (!contrast.is_difference()) return variances.models[contrast.plus];
    return contrast.minus < models
               ? variances.pairs[pair_position(contrast.plus, contrast.minus, models)]
               : variances.ceilings.at(contrast.plus, 0);
  };
  const auto t_test = [&](const Contrast& contrast) {
    const double t =
        Moments(contrast.of(table)).mean / std::sqrt(std::max(variance(contrast), kEpsilon));
    return contrast.is_difference() ? 2 * student_tail(std::abs(t), degrees_of_freedom)
                                    : student_tail(t, degrees_of_freedom);
  };
  result.t_tests = run_tests(models, t_test, t_test);
  return result;
}

/// The variance over draws; if `corrected`, less the share that the random splits have added.
double variance_over_draws(const Drawn& drawn, const Contrast& contrast, bool corrected) {
  std::vector<double> means(drawn.front().rows);
  double single = 0;
  const double splits = real(drawn.size());
  for (const Table& split : drawn) {
    const std::vector<double> values = contrast.of(split);
    add_scaled(values, 1 / splits, means);
    single += Moments(values).variance / splits;
  }
  return splits == 1 || !corrected
             ? Moments(means).variance
             : std::max((splits * Moments(means).variance - single) / (splits - 1), 0.0);
}

/// n / (n − 1), by which a bootstrap of n things falls short of the variance; 1 if n is unknown.
double small_sample_factor(size_t count) { return count > 1 ? real(count) / real(count - 1) : 1; }

/// Schütt et al. (2023), from the variances over draws of both, of subjects and of conditions.
double dual_variance(std::array<double, 3> variances, size_t subjects, size_t conditions) {
  const auto [both, s, c] = variances;
  const double a = small_sample_factor(subjects);
  const double b = small_sample_factor(conditions);
  return std::min(std::max({a * s + b * c - a * b * (both - s - c), a * s, b * c}), both);
}

Tests signed_rank_tests(const Table& table) {
  const auto wilcoxon = [&](const Contrast& contrast) {
    return table.rows > 1 ? signed_rank_p(contrast.of(table)) : kNaN;
  };
  return run_tests(table.columns - 2, wilcoxon, wilcoxon);
}

/// A contrast has a test only if varies(contrast).
template <class Varies>
Tests tests_from_draws(const Table& table, const Varies& varies) {
  const auto tally = [&](const Contrast& contrast) {
    std::array<double, 3> below_equal_above{};
    if (!varies(contrast)) return below_equal_above;
    for (const double value : contrast.of(table)) {
      if (!std::isnan(value)) ++below_equal_above.at(value < 0 ? 0 : value == 0 ? 1 : 2);
    }
    return below_equal_above;
  };
  return run_tests(
      table.columns - 2,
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
}

/// Calls variance(contrast) for each contrast that is tested.
template <class Variance>
Variances variances_of(size_t models, const Variance& variance) {
  Variances result{{}, {}, {models, 2, {}}};
  for (size_t m = 0; m < models; ++m) {
    result.models.push_back(variance(Contrast{m}));
    for (const size_t ceiling : {models, models + 1})
      result.ceilings.values.push_back(variance(Contrast{m, ceiling}));
  }
  for_each_pair(models, [&](size_t, size_t a, size_t b) {
    result.pairs.push_back(variance(Contrast{a, b}));
  });
  return result;
}

}  // namespace

Table mean_over_splits(const Drawn& drawn) {
  Table mean{drawn.front().rows, drawn.front().columns,
             std::vector<double>(drawn.front().values.size())};
  for (const Table& split : drawn) add_scaled(split.values, 1 / real(drawn.size()), mean.values);
  return mean;
}

Evaluation summarise_subjects(const Table& table) {
  Evaluation result = summarise(table, real(table.rows) - 1,
                                variances_of(table.columns - 2, [&](const Contrast& contrast) {
                                  return Moments(contrast.of(table)).variance / real(table.rows);
                                }));
  result.ceilings = {1, 2, {result.ceilings.at(0, 0), result.ceilings.at(0, 1)}};
  result.other_tests = signed_rank_tests(table);
  return result;
}

Evaluation summarise_bootstrap(const Bootstrap& bootstrap) {
  const double subjects = real(bootstrap.subjects);
  const double conditions = real(bootstrap.conditions);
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
  Evaluation result = summarise(
      table, units - 1, variances_of(models, [&](const Contrast& contrast) {
        if (!varies(contrast)) return kNaN;
        const auto over_draws = [&](const Drawn& drawn) {
          return variance_over_draws(drawn, contrast, bootstrap.corrects_for_splits);
        };
        if (over != Over::dual) return over_draws(bootstrap.drawn) * units / (units - 1);
        return dual_variance({over_draws(bootstrap.drawn), over_draws(bootstrap.subjects_only),
                              over_draws(bootstrap.conditions_only)},
                             bootstrap.subjects, bootstrap.conditions);
      }));
  for (size_t m = 0; m < models; ++m) {
    const double kept = Moments(Contrast{m}.of(table)).count;
    if (kept > 0 || models == 1)
      result.dropped = std::max(result.dropped, table.rows - static_cast<size_t>(kept));
  }
  result.other_tests = tests_from_draws(table, varies);
  return result;
}

Variances contrast_variances(const std::vector<MatrixView>& covariances, size_t models,
                             size_t subjects, size_t conditions) {
  if (covariances.size() != 1 && covariances.size() != 3)
    refuse("there must be 1 covariance, or 3 of a dual bootstrap, not ", covariances.size());
  std::vector<Table> tables;
  for (const MatrixView& covariance : covariances) {
    const size_t size = covariance.rows;
    if (covariance.columns != size || (size != models && size != models + 2))
      refuse("the covariance of ", models, " models has as many rows and columns, or 2 more for ",
             "the ceilings, but it is ", size, " × ", covariance.columns);
    tables.push_back(read_table(*borrow_matrix(covariance)));
  }
  const double factor = std::max(small_sample_factor(subjects), small_sample_factor(conditions));
  return variances_of(models, [&](const Contrast& contrast) {
    const auto in = [&](const Table& table) {
      const auto [a, b] = contrast;
      return table.at(a, a) + (b < table.rows ? table.at(b, b) - 2 * table.at(a, b) : 0);
    };
    return tables.size() == 1
               ? factor * in(tables[0])
               : dual_variance({in(tables[0]), in(tables[1]), in(tables[2])}, subjects, conditions);
  });
}

Evaluation test_scores(const MatrixView& scores, bool are_draws, const Variances& variances,
                       double degrees_of_freedom) {
  if (scores.rows == 0 || scores.columns < 3) refuse("there is no score to test");
  const size_t models = scores.columns - 2;
  if (variances.models.size() != models || variances.pairs.size() != count_pairs(models) ||
      variances.ceilings.values.size() != 2 * models || variances.ceilings.columns != 2)
    refuse(models, " models need ", models, " variances, ", count_pairs(models),
           " of pairs and 2 each against the ceilings");
  const Table table = read_table(*borrow_matrix(scores));
  Evaluation result = summarise(table, degrees_of_freedom, variances);
  result.other_tests = are_draws ? tests_from_draws(table, [](const Contrast&) { return true; })
                                 : signed_rank_tests(table);
  return result;
}

double interval_reach(double level, double degrees_of_freedom) {
  if (!(level > 0 && level < 1)) refuse("the level must lie between 0 and 1, not ", level);
  return student_critical((1 - level) / 2, degrees_of_freedom);
}

}  // namespace similis::rdm
