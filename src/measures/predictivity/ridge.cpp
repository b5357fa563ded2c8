// Ridge regression, and least squares as its case without a penalty.
#include <tuple>

#include "linalg/lapack.hpp"
#include "measures/predictivity/held_out_ridge.hpp"
#include "measures/predictivity/leave_one_out.hpp"

namespace similis {
namespace {

bool is_ridge(const ParsedName& parsed) { return parsed.form().word == "ridge"; }

class Ridge final : public LinearFit {
 public:
  explicit Ridge(const ParsedName& parsed)
      : LinearFit(parsed, !parsed.has("no_intercept"),
                  is_ridge(parsed) && parsed.has("scale_targets")) {
    if (!is_ridge(parsed) || !parsed.is_default("lambda"))
      lambda_ = is_ridge(parsed) ? parsed.number("lambda") : 0;
  }

  [[nodiscard]] Needs needs() const override { return lambda_ ? LinearFit::needs() : Needs::rows; }

  void reduce(const CachedMatrix& input, const SharedWork& shared,
              const Context& context) const override {
    if (!shares_one_svd(input, splitting().cut(input.rows(), context)))
      return LinearFit::reduce(input, shared, context);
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

  [[nodiscard]] Predictor predictor(const Cell& cell, const Targets& targets,
                                    const std::vector<Split>& splits,
                                    const Context& outer) const override {
    Predictor refit = LinearFit::predictor(cell, targets, splits, outer);
    if (!shares_one_svd(cell.x, splits)) return refit;
    return [this, refit,
            whole = std::make_shared<HeldOutRidge>(cell.x, targets, origin(), *lambda_, outer)](
               const Split& split, const Context& context) {
      std::optional<Prediction> prediction = whole->predict(split, !is_pooled(), context);
      return prediction ? std::move(*prediction) : refit(split, context);
    };
  }

  [[nodiscard]] Prediction fit(Training training, const Context& context) const override {
    const double chosen = lambda_ ? *lambda_ : best_penalty(training, has_intercept(), context);
    const double lambda = scaled_penalty(chosen, training.basis.scale);
    std::vector<double> factors = training.basis.values;
    for (double& value : factors) value /= value * value + lambda;
    return {multiply(training.basis.test.weighted(factors, context), training.projected, context),
            {},
            {chosen}};
  }

  void show_choices(const Cell& cell, const Matrix& choices) const override {
    if (!lambda_)
      cell.show("penalties", "the λ that each split chose", std::span<const double>(choices));
  }

  std::optional<double> lambda_;  ///< none for `loo`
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
       .notes =
           "The bare name is the share of X's variance that Y explains, as published; every "
           "longer name predicts Y from X. Without cv, an X of rank n − 1 fits every Y exactly. "
           "Otherwise as ridge.",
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
                     .or_one_of(
                         {{"loo",
                           "each split takes one λ for all targets, of 10⁻⁸, 10⁻⁷, …, 10⁸, by the "
                           "leave-one-out error on its training rows"}})
                     .by_default("loo")},
                {},
                {LinearFit::scale_token(), LinearFit::scale_targets_token(), no_intercept_token()}),
            normalise_ridge},
       .formula = "the mean over splits of a statistic of the test rows, predicted with the W that "
                  "minimises ‖B − AW‖² + λ‖W‖² on the centred training rows",
       .notes =
           "Y's columns are the targets. A name needs one of the four statistics. A split leaves "
           "out a target that is constant on its test rows and, under pearsonr and pearsonr2, one "
           "whose prediction "
           "is; with none left, or fewer than 2 training rows, the score is undefined. The weights "
           "are never formed. A fixed λ takes one SVD of X for all folds; loo or scale take one a "
           "split, "
           "for every penalty and every Y.",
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
