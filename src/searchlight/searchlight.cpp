// Keeping or scoring the RDM of each neighbourhood.
#include <cmath>
#include <utility>

#include "rdm/condensed.hpp"
#include "rdm_inference/subjects.hpp"
#include "searchlight/local_estimator.hpp"
#include "searchlight/local_regression.hpp"
#include "support/text.hpp"

namespace similis::rdm {
namespace {

/// Models, any controls, and the RDMs that they are scored on.
class ModelSearch {
 public:
  ModelSearch(const MatrixView& measurements, const Neighbourhoods& neighbourhoods,
              const LocalEstimation& estimation, const MatrixView& models,
              const std::optional<MatrixView>& controls, std::string_view comparison,
              const Context& context)
      : context_(context),
        alone_(context.serial()),
        size_(neighbourhoods.size),
        problem_(controls ? std::vector{*controls} : std::vector<MatrixView>(), models, comparison,
                 settings_, context),
        selection_(problem_.method, Counts(problem_.conditions, 1), problem_.observed),
        estimator_(measurements, neighbourhoods, estimation, context) {
    if (estimator_.conditions() != problem_.conditions)
      refuse("the events have ", estimator_.conditions(), " conditions, but the models have ",
             problem_.conditions);
  }

  [[nodiscard]] Table compare() const {
    const Scorer scorer(problem_.method, selection_, {}, context_);
    std::vector<Prepared> models;
    for (size_t m = 0; m < problem_.data.rows(); ++m)
      models.push_back(scorer.select(problem_.data.row(m), Scorer::Role::model, context_));
    return tabulate(models.size(), problem_.method.uses_ranks(), [&](Buffer<double> entries) {
      const Prepared rdm = scorer.prepare(std::move(entries), Scorer::Role::data, alone_);
      std::vector<double> scores(rdm.degenerate ? 0 : models.size());
      for (size_t m = 0; m < scores.size(); ++m) scores[m] = scorer.score(models[m], rdm, alone_);
      return scores;
    });
  }

  [[nodiscard]] Table regress(const RegressionReport& report) const {
    const LocalRegression regression(
        selected(problem_.data), problem_.bases.empty() ? Matrix() : selected(problem_.bases[0]),
        report, context_);
    return tabulate(regression.values(), report.ranks, [&](Buffer<double> entries) {
      return regression.score(std::move(entries), alone_);
    });
  }

 private:
  [[nodiscard]] Matrix selected(const Matrix& rdms) const {
    return Matrix::of(rdms.rows(), selection_.positions.size(), context_,
                      [&](size_t k, size_t j) { return rdms(k, selection_.positions[j]); });
  }

  /// score(entries) gives a column of the table, or nothing for one of NaN.
  template <class Score>
  [[nodiscard]] Table tabulate(size_t rows, bool keeps_ties, const Score& score) const {
    context_.require(real(rows) * real(size_) * sizeof(double));
    Table table{rows, size_, std::vector(rows * size_, kNaN)};
    estimator_.for_each_rdm(keeps_ties, context_, [&](size_t index, Buffer<double> entries) {
      if (!problem_.observed.empty()) entries = selection_.take(entries, alone_);
      if (!std::isfinite(sum_of(entries))) return;
      const std::vector<double> scores = score(std::move(entries));
      for (size_t k = 0; k < scores.size(); ++k) table.values[k * size_ + index] = scores[k];
    });
    return table;
  }

  const Context& context_;
  Context alone_;
  size_t size_;
  ComparisonSettings settings_;
  Problem problem_;
  Selection selection_;
  LocalEstimator estimator_;
};

}  // namespace

Table neighbourhood_rdms(const MatrixView& measurements, const Neighbourhoods& neighbourhoods,
                         const LocalEstimation& estimation, const Options& options) {
  Call call(options);
  const Context context(call);
  const LocalEstimator estimator(measurements, neighbourhoods, estimation, context);
  const size_t size = count_pairs(estimator.conditions());
  context.require(real(neighbourhoods.size) * real(size * sizeof(double)));
  Table rdms{neighbourhoods.size, size, std::vector<double>(neighbourhoods.size * size)};
  estimator.for_each_rdm(true, context, [&](size_t index, const Buffer<double>& entries) {
    std::ranges::copy(entries, &rdms.values[index * size]);
  });
  call.finish();
  return rdms;
}

Table neighbourhood_scores(const MatrixView& measurements, const Neighbourhoods& neighbourhoods,
                           const LocalEstimation& estimation, const MatrixView& models,
                           std::string_view comparison, const std::optional<MatrixView>& controls,
                           const Options& options) {
  auto report = report_of_measure(comparison, estimation.method);
  if (controls && !report)
    report = report_of_comparison(comparison, RegressionReport::Kind::effect);
  Call call(options);
  const Context context(call);
  const ModelSearch search(measurements, neighbourhoods, estimation, models, controls,
                           report ? "corr" : comparison, context);
  Table scores = report ? search.regress(*report) : search.compare();
  call.finish();
  return scores;
}

Table partition_variance(const MatrixView& measurements, const Neighbourhoods& neighbourhoods,
                         const LocalEstimation& estimation, const MatrixView& models,
                         std::string_view comparison, const Options& options) {
  const auto report = report_of_comparison(comparison, RegressionReport::Kind::partition);
  Call call(options);
  const Context context(call);
  Table parts =
      ModelSearch(measurements, neighbourhoods, estimation, models, {}, comparison, context)
          .regress(report);
  call.finish();
  return parts;
}

Table sphere_rdms(const MatrixView& measurements, const std::vector<std::vector<size_t>>& spheres,
                  std::string_view method, const Design& design, const Options& options) {
  return neighbourhood_rdms(measurements, from_lists(spheres, measurements.columns),
                            {std::string(method), design}, options);
}

Table searchlight_scores(const MatrixView& measurements, const Searchlight& searchlight,
                         const std::vector<size_t>& centres, std::string_view method,
                         const Design& design, const MatrixView& models,
                         std::string_view comparison, const Options& options) {
  return neighbourhood_scores(measurements, spheres_around(searchlight, centres),
                              {std::string(method), design}, models, comparison, {}, options);
}

}  // namespace similis::rdm
