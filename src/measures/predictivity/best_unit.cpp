// Each target is predicted by the one column of X that correlates best with it.
#include "measures/predictivity/predictivity.hpp"
#include "measures/predictivity/unit_correlations.hpp"

namespace similis {
namespace {

class BestUnit final : public Predictivity {
 public:
  explicit BestUnit(const ParsedName& parsed)
      : Predictivity(parsed), reads_means_(!FitStatistic(parsed).is_pearson()) {}

  [[nodiscard]] Needs needs() const override {
    const Needs usual = Predictivity::needs();
    return usual == Needs::covariance && reads_means_ ? Needs::covariance_and_means : usual;
  }

  [[nodiscard]] Cost cost(const PairShape& shape) const override { return shape.columns(0); }

 private:
  [[nodiscard]] Predictor predictor(const Cell& cell, const Targets& targets,
                                    const std::vector<Split>& splits,
                                    const Context& /*context*/) const override {
    return [&](size_t k, const Context& context) {
      return predict(cell, targets, splits[k], context);
    };
  }

  static Prediction predict(const Cell& cell, const Targets& targets, const Split& split,
                            const Context& context) {
    const std::vector<size_t> training = split.training();
    const CachedMatrix x = cell.x.over(pick_rows(cell.x.reader(), training));
    const CachedMatrix y = cell.y.over(pick_rows(cell.y.reader(), training));
    const Units wanted = units_of(y, context);
    const BestMatches best = best_matches(units_of(x, context), wanted, true, context).of_y;
    const Matrix test = read_matrix(*pick_rows(cell.x.reader(), split.test), context);
    const Matrix first = targets.rows({training.front()}, context);
    const double scale = targets.scaled.scale();
    Prediction prediction{Matrix(test.rows(), y.columns(), context),
                          {first.begin(), first.end()},
                          std::vector(y.columns(), -1.0)};
    for (size_t j = 0; j < y.columns(); ++j) {
      if (!wanted.varies[j] || best.correlations[j] == -kInfinity) continue;
      const size_t unit = best.partners[j];
      prediction.choices[j] = real(unit);
      prediction.offsets[j] = test(0, unit) * scale - targets.origin[j];
      for (size_t i = 0; i < test.rows(); ++i)
        prediction.deviations(i, j) = (test(i, unit) - test(0, unit)) * scale;
    }
    return prediction;
  }

  void show_choices(const Cell& cell, const Matrix& choices) const override {
    cell.show("units", "for each split and target, its column of X, or −1 if it has none", choices,
              true);
  }

  bool reads_means_;  ///< a column predicts its target as it is, so r2 sees their offset
};

Traits best_unit_traits(const ParsedName& parsed) {
  // A pooled prediction joins several columns, so their relative scales and offsets count.
  const bool scale_free = FitStatistic(parsed).is_pearson() && !parsed.has("pooled");
  return Predictivity::traits(
      parsed, kColumnOrder | (scale_free ? kTranslation | kScale | kColumnScales : 0U));
}

}  // namespace

Family best_unit_family() {
  return {
      {.form = {"best_unit", "How well single columns of X predict those of Y",
                Predictivity::tokens({}, {}, {}), Predictivity::normalise},
       .formula = "as ridge, but each target is predicted by the column of X, unchanged, that has "
                  "the highest signed correlation with it on the training rows",
       .equations = {{R"(m(j) = \mathrm{argmax}_i R_{ij})",
                      "$R$ holds the correlations between the columns of $X$ and those of $Y$, on "
                      "the training rows. Column $m(j)$ of $X$, unchanged, is the prediction of "
                      "column $j$ of $Y$, and is scored as in `ridge`."}},
       .notes = "One column of X may predict several targets, and of equally good columns the "
                "first is taken. A target that is constant on the training rows is predicted by "
                "that value. Splits and undefined cases are those of ridge. Each split costs one p "
                "× q matrix product, computed a strip at a time.",
       .source = "Li, Yosinski, Clune, Lipson and Hopcroft (2016)",
       .aliases = {{"best_unit", "best_unit-pearsonr-cv=5folds", true},
                   {"pairwisematching", "best_unit-pearsonr-cv=5folds-seed=42"}},
       .examples = {"best_unit", "best_unit-r2"},
       .traits = best_unit_traits},
      construct<BestUnit>};
}

}  // namespace similis
