// The protocol of every family in which X predicts Y: split, fit, predict, score, average.
#pragma once

#include "measures/family.hpp"
#include "measures/predictivity/statistic.hpp"
#include "measures/splitting.hpp"

namespace similis {

/// Predicts the test rows of the split at this position. It is called from several threads.
using Predictor = std::function<Prediction(size_t, const Context&)>;

/// A fit that takes each target by itself, and so goes through them `width` at a time.
struct Strips {
  size_t width;
  std::function<Predictor(const Targets&, const Context&)> predictor;
};

class Predictivity : public Measure {
 public:
  /// The family's own tokens go before the statistic, after it, and after those of the splits.
  static std::vector<Token> tokens(std::vector<Token> first, std::vector<Token> second,
                                   std::vector<Token> third);
  static void normalise(ParsedName& parsed);
  static Traits traits(const ParsedName& parsed, unsigned invariances_of_x);

  explicit Predictivity(const ParsedName& parsed, bool intercept = true)
      : splitting_(parsed),
        statistic_(parsed),
        pooled_(parsed.has("pooled")),
        intercept_(intercept) {}

  [[nodiscard]] unsigned revision() const override { return statistic_.reads_rows() ? 1 : 0; }

  [[nodiscard]] RowWeight row_weight() const override { return RowWeight::variance; }

  [[nodiscard]] Needs needs() const override {
    if (splitting_.type() != Splitting::Type::none || statistic_.reads_rows()) return Needs::rows;
    return intercept_ ? Needs::covariance : Needs::covariance_and_means;
  }

  [[nodiscard]] bool uses_blas() const final { return true; }
  [[nodiscard]] bool reduces_y() const final { return false; }
  [[nodiscard]] Score score(const Cell& cell, const Context& outer) const override;

 protected:
  [[nodiscard]] virtual Predictor predictor(const Cell& cell, const Targets& targets,
                                            const std::vector<Split>& splits,
                                            const Context& context) const = 0;

  /// Where there is one, it takes the place of `predictor`.
  [[nodiscard]] virtual std::optional<Strips> strips(const Cell& /*cell*/,
                                                     const std::vector<Split>& /*splits*/,
                                                     const Context& /*context*/) const {
    return std::nullopt;
  }

  /// Shows what the fit chose among the details. `choices` has a row for each split.
  virtual void show_choices(const Cell& /*cell*/, const Matrix& /*choices*/) const {}

  [[nodiscard]] const Splitting& splitting() const { return splitting_; }
  [[nodiscard]] const FitStatistic& statistic() const { return statistic_; }
  [[nodiscard]] bool is_pooled() const { return pooled_; }
  [[nodiscard]] bool has_intercept() const { return intercept_; }

 private:
  struct Outcome {
    std::vector<FitStatistic::Result> results;  ///< one for each split, or one if they are pooled
    std::vector<std::vector<double>> choices;   ///< one for each split
  };
  [[nodiscard]] Outcome score_strip(const Cell& cell, const Strips& fit, Range columns,
                                    const std::vector<Split>& splits, const Context& outer) const;

  Splitting splitting_;
  FitStatistic statistic_;
  bool pooled_;
  bool intercept_;
};

}  // namespace similis
