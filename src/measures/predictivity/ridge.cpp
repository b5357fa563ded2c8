// Ridge regression, and least squares as its case without a penalty.
#include <tuple>

#include "linalg/lapack.hpp"
#include "measures/predictivity/held_out_ridge.hpp"
#include "measures/predictivity/leave_one_out.hpp"
#include "measures/predictivity/moment_ridge.hpp"
#include "measures/predictivity/shuffled_ridge.hpp"
#include "representation/precision.hpp"

namespace similis {
namespace {

bool is_ridge(const ParsedName& parsed) { return parsed.form().word == "ridge"; }

class Ridge final : public LinearFit {
 public:
  explicit Ridge(const ParsedName& parsed)
      : LinearFit(parsed, !parsed.has("no_intercept"),
                  is_ridge(parsed) && parsed.has("scale_targets")),
        chooses_each_(is_ridge(parsed) && parsed.word("lambda") == "loo_each") {
    if (!is_ridge(parsed) || (parsed.sets("lambda") && !chooses_each_))
      lambda_ = is_ridge(parsed) ? parsed.number("lambda") : 0;
  }

  [[nodiscard]] Needs needs() const override { return lambda_ ? LinearFit::needs() : Needs::rows; }

  void reduce(const CachedMatrix& input, const SharedWork& shared,
              const Context& context) const override {
    const std::vector<Split> splits = splitting().cut(input.rows(), context);
    if (maps(input, splits, context)) return;
    if (!shares_one_svd(input, splits)) return LinearFit::reduce(input, shared, context);
    std::ignore = input.get(Decompose{origin()}, context);
  }

  [[nodiscard]] Score score(const Cell& cell, const Context& context) const override {
    const double value = LinearFit::score(cell, context).value;
    const bool trivial =
        lambda_ == 0 && splitting().type() == Splitting::Type::none &&
        cell.x.columns() + 1 >= cell.x.rows() &&
        cell.x.get(Decompose{origin()}, context)->values.size() + (has_intercept() ? 1 : 0) ==
            cell.x.rows();
    return Score::fixed_by_rank(value, trivial,
                                "score on held-out rows, as with ridge-pearsonr-cv=5folds");
  }

  static Traits traits(const ParsedName& parsed) {
    return Predictivity::traits(
        parsed, invariances(parsed, !parsed.has("no_intercept"), is_ridge(parsed) ? 0U : kScale));
  }

 private:
  /// A large test set is cheaper to refit without than to solve for.
  [[nodiscard]] bool shares_one_svd(const CachedMatrix& x, const std::vector<Split>& splits) const {
    const auto is_small = [&](const Split& split) {
      return split.holds_out() && split.test.size() <= 2 * x.columns();
    };
    return lambda_ && scaling() == Scaling::none && std::ranges::all_of(splits, is_small);
  }

  /// Null unless the products of a tall X's columns serve all splits.
  [[nodiscard]] std::shared_ptr<const RidgeMaps> maps(const CachedMatrix& x,
                                                      const std::vector<Split>& splits,
                                                      const Context& context) const {
    if (!lambda_ || scaling() != Scaling::none || statistic().reads_rows()) return nullptr;
    return MapRidge{{splits, origin()}, *lambda_}.of(x, context);
  }

  [[nodiscard]] std::optional<Strips> strips(const Cell& cell, const std::vector<Split>& splits,
                                             const Context& context) const override {
    if (chooses_each_ && !statistic().reads_rows()) return strips_from_bases(cell, splits, context);
    auto found = maps(cell.x, splits, context);
    if (!found) return std::nullopt;
    return ridge_strips(std::move(found),
                        allows_single(cell.x, context) && allows_single(cell.y, context),
                        !statistic().is_pearson(), context);
  }

  /// Empty unless the bases of all splits can be held at once.
  [[nodiscard]] std::optional<Strips> strips_from_bases(const Cell& cell,
                                                        const std::vector<Split>& splits,
                                                        const Context& outer) const {
    constexpr size_t kWidth = 512;
    const size_t entries = cell.x.rows() * std::min(cell.x.rows(), cell.x.columns());
    if (!leaves_room(real(splits.size() * entries * sizeof(double)), outer)) return std::nullopt;
    const CachedMatrixPtr x = design(cell.x, outer);
    std::vector<std::shared_ptr<const SplitBasis>> bases(splits.size());
    outer.with_scratch(DecomposeSplit::bytes(*x)).for_each(splits.size(), [&](size_t k, size_t) {
      bases[k] = decomposition(splits[k]).of(*x, splits.size(), outer);
    });
    return Strips{kWidth, [this, bases, &splits](const Targets& targets, const Context&) {
                    return [this, &bases, &splits, &targets](size_t k, const Context& context) {
                      return predict(*bases[k], splits[k], targets, context);
                    };
                  }};
  }

  [[nodiscard]] Predictor predictor(const Cell& cell, const Targets& targets,
                                    const std::vector<Split>& splits,
                                    const Context& outer) const override {
    Predictor refit = LinearFit::predictor(cell, targets, splits, outer);
    const auto or_refit = [&refit](auto quick) -> Predictor {
      return [refit, quick](size_t k, const Context& context) {
        std::optional<Prediction> prediction = quick(k, context);
        return prediction ? std::move(*prediction) : refit(k, context);
      };
    };
    if (shares_one_svd(cell.x, splits)) {
      const auto whole = std::make_shared<HeldOutRidge>(cell.x, targets, origin(), *lambda_, outer);
      return or_refit([this, whole, &splits](size_t k, const Context& context) {
        return whole->predict(splits[k], !is_pooled(), context);
      });
    }
    if (lambda_ || chooses_each_ || scales_targets() ||
        !suits_shuffled_ridge(cell.x, cell.y, splits, outer))
      return refit;
    return or_refit([this, x = design(cell.x, outer), &cell, &splits, &targets](
                        size_t k, const Context& context) {
      return predict_shuffled(*x, decomposition(splits[k]), cell.y, targets, context);
    });
  }

  [[nodiscard]] Prediction fit(Training training, const Context& context) const override {
    if (chooses_each_) return fit_each(std::move(training), context);
    const double chosen = lambda_ ? *lambda_ : best_penalty(training, has_intercept(), context);
    return {multiply(training.basis.test.weighted(ridge_factors(training.basis, chosen), context),
                     training.projected, context),
            {},
            std::vector<double>(lambda_ ? 0 : 1, chosen)};
  }

  [[nodiscard]] Prediction fit_each(Training training, const Context& context) const {
    const std::vector<size_t> best = best_penalties(training, has_intercept(), context);
    std::vector<std::vector<double>> factors(kPenalties);
    for (size_t index = 0; index < kPenalties; ++index)
      factors[index] = ridge_factors(training.basis, penalty_at(index));
    for (size_t k = 0; k < training.projected.rows(); ++k) {
      for (size_t j = 0; j < best.size(); ++j) training.projected(k, j) *= factors[best[j]][k];
    }
    std::vector<double> chosen(best.size());
    std::ranges::transform(best, chosen.begin(), penalty_at);
    return {multiply(training.basis.test, training.projected, context), {}, std::move(chosen)};
  }

  void show_choices(const Cell& cell, const Matrix& choices) const override {
    if (chooses_each_) {
      cell.show("penalties", "for each split and target, the λ that it chose", choices);
    } else if (!lambda_) {
      cell.show("penalties", "the λ that each split chose", std::span<const double>(choices));
    }
  }

  bool chooses_each_;
  std::optional<double> lambda_;  ///< none for `loo` and `loo_each`
};

Token no_intercept_token() {
  return Token::flag("no_intercept", "nothing is centred, so the fit goes through 0");
}

void normalise_ridge(ParsedName& parsed) {
  Predictivity::normalise(parsed);
  if (parsed.has("scale_targets") && !parsed.is_default("lambda"))
    parsed.reject("scale_targets", "scale_targets only affects which penalty lambda=loo chooses");
}

}  // namespace

Family linear_regression_family() {
  return {
      {.form = {"linear_regression", "How well least squares on X predicts Y",
                Predictivity::tokens({}, {}, {LinearFit::scale_token(), no_intercept_token()}),
                Predictivity::normalise},
       .formula = "ridge with λ = 0: the least-squares weights of least norm",
       .equations =
           {{R"(\min_W \lVert B - A W \rVert^2)",
             "$A$ and $B$ are the centred training rows of $X$ and $Y$. Of equally good weights "
             "$W$, those of least norm are taken. The predictions are scored as in `ridge`."}},
       .notes = "This is ridge without a penalty, and splits and undefined cases are as described "
                "there. Mind the direction: the bare name linear_regression gives the share of X's "
                "variance that Y explains, as published, while every longer name predicts Y from "
                "X. Without cv, an X of rank n − 1 fits every Y exactly; that rank is usual when "
                "there are more columns than rows.",
       .source = "Kornblith, Norouzi, Lee and Hinton (2019)",
       .aliases = {{"linear_regression", "linear_regression-r2-targets=weighted-reverse", true}},
       .examples = {"linear_regression-r2-targets=weighted",
                    "linear_regression-pearsonr-cv=3folds-pooled-no_intercept"},
       .traits = Ridge::traits},
      construct<Ridge>};
}

Family ridge_family() {
  return {
      {.form =
           {"ridge", "How well ridge regression on X predicts Y",
            Predictivity::tokens(
                {Token::number("lambda",
                               "the penalty λ, not multiplied by the number of rows; at 0 the name "
                               "is linear_regression")
                     .at_least(0)
                     .or_one_of({{"loo",
                                  "each split chooses one λ for all targets: that of 10⁻⁸, 10⁻⁷, "
                                  "…, 10⁸ with the least leave-one-out error on its training rows"},
                                 {"loo_each", "like loo, but each target gets its own λ"}})
                     .by_default("loo")},
                {},
                {LinearFit::scale_token(), LinearFit::scale_targets_token(), no_intercept_token()}),
            normalise_ridge},
       .formula = "the mean over splits of a statistic of the test rows, predicted with the W that "
                  "minimises ‖B − AW‖² + λ‖W‖² on the centred training rows",
       .equations = {{R"(\min_W \lVert B - A W \rVert^2 + \lambda \lVert W \rVert^2)",
                      "$A$ and $B$ are the centred training rows of $X$ and $Y$. The best weights "
                      "$W$ then predict the test rows of $Y$. A statistic such as `pearsonr` "
                      "scores the predictions, and the value is its mean over the splits."}},
       .notes =
           "Each column of Y is a target to predict. A name with tokens must give one of the four "
           "statistics: pearsonr, pearsonr2, r2 or rdm_kendall. A split leaves out a target that "
           "is constant on its test rows. Under pearsonr and pearsonr2 it also leaves out one "
           "whose prediction is constant. The score is undefined if no target is left, or if there "
           "are fewer than 2 training rows. The weights are never formed. A fixed λ costs one "
           "matrix product or SVD of X for all folds. With loo, loo_each or scale, each split "
           "costs an SVD, which serves every penalty and every Y.",
       .source = "Hoerl and Kennard (1970)",
       .aliases = {{"ridge", "ridge-pearsonr-cv=5folds", true},
                   {"kernel_ridge", "ridge"},
                   {"versa", "ridge-rdm_kendall-cv=5folds-seed=42-scale=each"}},
       .special_cases = {{"ridge-lambda=0", "linear_regression"}},
       .examples = {"ridge", "ridge-lambda=0.1-r2-cv=3splits-train=0.6",
                    "ridge-rdm_kendall-cv=2folds-scale=each-scale_targets"},
       .traits = Ridge::traits},
      construct<Ridge>};
}

}  // namespace similis
