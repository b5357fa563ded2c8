#include "measures/predictivity/predictivity.hpp"

#include <cmath>
#include <numeric>

namespace similis {
namespace {

void show_scores(const Cell& cell, const std::vector<FitStatistic::Result>& results,
                 std::vector<double> by_split) {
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

/// What scoring one split of this many targets takes.
double split_bytes(const CachedMatrix& x, size_t targets) {
  return real(x.rows() * (3 * targets + 2 * std::min(x.rows(), x.columns())) * sizeof(double));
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

Predictivity::Outcome Predictivity::score_strip(const Cell& cell, const Strips& fit, Range columns,
                                                const std::vector<Split>& splits,
                                                const Context& outer) const {
  const Targets targets(cell.y, columns, intercept_, outer);
  const Context context = outer.with_scratch(split_bytes(cell.x, columns.size));
  const Predictor predict = fit.predictor(targets, outer);
  Outcome outcome{std::vector<FitStatistic::Result>(pooled_ ? 1 : splits.size()),
                  std::vector<std::vector<double>>(splits.size())};
  Prediction gathered{Matrix(pooled_ ? cell.x.rows() : 0, columns.size, outer),
                      std::vector<double>(columns.size)};
  context.for_each(splits.size(), [&](size_t k, size_t) {
    Prediction prediction = predict(k, outer);
    if (cell.wants_details()) outcome.choices[k] = std::move(prediction.choices);
    if (!pooled_) {
      FitStatistic::Result& result = outcome.results[k] =
          statistic_(std::move(prediction), targets.rows(splits[k].test, outer), targets, outer);
      if (!cell.wants_details() && columns.size == cell.y.columns())
        result = {.value = statistic_.combine(result)};
      return;
    }
    for (size_t i = 0; i < splits[k].test.size(); ++i) {
      const std::span<double> row = gathered.deviations.row(splits[k].test[i]);
      std::ranges::copy(prediction.deviations.row(i), row.begin());
      add_scaled(prediction.offsets, 1, row);
    }
  });
  if (pooled_)
    outcome.results[0] = statistic_(std::move(gathered), targets.all_rows(outer), targets, outer);
  return outcome;
}

Score Predictivity::score(const Cell& cell, const Context& outer) const {
  const Range all{0, cell.y.columns()};
  const std::vector<Split> splits = splitting_.cut(cell.x.rows(), outer);
  const Strips fit =
      strips(cell, splits, outer)
          .value_or(Strips{all.size, [&](const Targets& targets, const Context& context) {
                             return predictor(cell, targets, splits, context);
                           }});
  std::vector<Outcome> outcomes(all.pieces(fit.width));
  const Context context = outer.with_scratch(split_bytes(cell.x, std::min(fit.width, all.size)));
  const Context each = outer.split(outcomes.size());
  context.for_each(outcomes.size(), [&](size_t strip, size_t) {
    outcomes[strip] = score_strip(cell, fit, all.piece(strip, fit.width), splits, each);
  });
  std::vector<FitStatistic::Result>& results = outcomes.front().results;
  std::vector<std::vector<double>>& choices = outcomes.front().choices;
  for (const Outcome& next : std::span(outcomes).subspan(1)) {
    for (size_t k = 0; k < results.size(); ++k) results[k].append(next.results[k]);
    for (size_t k = 0; k < choices.size(); ++k)
      choices[k].insert(choices[k].end(), next.choices[k].begin(), next.choices[k].end());
  }
  std::vector<double> by_split(results.size());
  for (size_t k = 0; k < results.size(); ++k) by_split[k] = statistic_.combine(results[k]);
  if (cell.wants_details()) {
    show_scores(cell, results, by_split);
    show_choices(cell, Matrix::of(splits.size(), choices[0].size(), outer,
                                  [&](size_t k, size_t j) { return choices[k][j]; }));
  }
  return {std::accumulate(by_split.begin(), by_split.end(), 0.0) / real(by_split.size())};
}

}  // namespace similis
