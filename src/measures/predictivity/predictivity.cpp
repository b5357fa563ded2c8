#include "measures/predictivity/predictivity.hpp"

#include <cmath>
#include <numeric>

namespace similis {
namespace {

void show_scores(const Cell& cell, const std::vector<FitStatistic::Result>& results) {
  std::vector<double> by_split;
  by_split.reserve(results.size());
  for (const FitStatistic::Result& result : results) by_split.push_back(result.value);
  cell.show("splits", "the score of each split", by_split);
  std::vector<double> by_target(results.front().targets.size());
  for (size_t j = 0; j < by_target.size(); ++j) {
    for (size_t k = 0; k < results.size(); ++k)
      by_split[k] = results[k].targets.empty() ? kNaN : results[k].targets[j];
    by_target[j] = average(by_split, false);
  }
  if (!by_target.empty())
    cell.show("targets",
              "the score of each target, averaged over the splits that did not leave it out",
              by_target);
}

}  // namespace

std::vector<Token> Predictivity::tokens(std::vector<Token> first, std::vector<Token> second,
                                        std::vector<Token> third) {
  return join_tokens(
      {std::move(first),
       {FitStatistic::token()},
       std::move(second),
       Splitting::tokens(true),
       {Token::flag("pooled", "gather the predictions of all folds, and score them once")},
       std::move(third),
       {FitStatistic::targets_token()}});
}

void Predictivity::normalise(ParsedName& parsed) {
  FitStatistic::normalise(parsed);
  Splitting::normalise(parsed);
  const auto type = parsed.choice<Splitting::Type>("cv");
  if (type != Splitting::Type::splits && !parsed.is_default("train"))
    parsed.reject("train", "train needs random splits, as in cv=10splits");
  if (type != Splitting::Type::folds && parsed.has("pooled"))
    parsed.reject("pooled", "pooled needs folds, as in cv=5folds");
}

Traits Predictivity::traits(const ParsedName& parsed, unsigned invariances_of_x) {
  return {.low = FitStatistic(parsed).least(),
          .high = 1,
          .symmetric = false,
          .invariances = invariances_of_x};
}

Score Predictivity::score(const Cell& cell, const Context& outer) const {
  const size_t n = cell.x.rows();
  const size_t q = cell.y.columns();
  const std::vector<Split> splits = splitting_.cut(n, outer);
  const Targets targets(cell.y, intercept_, outer);
  const double narrow = real(std::min(n, cell.x.columns()));
  const Context context =
      outer.with_scratch((3 * real(n * q) + 2 * real(n) * narrow) * sizeof(double));
  const Predictor predict = predictor(cell, targets, splits, outer);
  std::vector<FitStatistic::Result> results(pooled_ ? 1 : splits.size());
  std::vector<std::vector<double>> choices(splits.size());
  Prediction gathered{Matrix(pooled_ ? n : 0, q, outer), std::vector<double>(q)};
  context.for_each(splits.size(), [&](size_t k, size_t) {
    Prediction prediction = predict(splits[k], outer);
    if (cell.wants_details()) choices[k] = std::move(prediction.choices);
    if (!pooled_) {
      results[k] =
          statistic_(std::move(prediction), targets.rows(splits[k].test, outer), targets, outer);
      if (!cell.wants_details()) results[k].targets = {};
      return;
    }
    for (size_t i = 0; i < splits[k].test.size(); ++i) {
      const std::span<double> row = gathered.deviations.row(splits[k].test[i]);
      std::ranges::copy(prediction.deviations.row(i), row.begin());
      add_scaled(prediction.offsets, 1, row);
    }
  });
  if (pooled_)
    results[0] =
        statistic_(std::move(gathered), read_matrix(targets.scaled, outer), targets, outer);
  if (cell.wants_details()) {
    show_scores(cell, results);
    show_choices(cell, Matrix::of(splits.size(), choices[0].size(), outer,
                                  [&](size_t k, size_t j) { return choices[k][j]; }));
  }
  const auto add = [](double total, const FitStatistic::Result& result) {
    return total + result.value;
  };
  return {std::accumulate(results.begin(), results.end(), 0.0, add) / real(results.size())};
}

}  // namespace similis
