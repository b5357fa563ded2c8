#include "measures/predictivity/linear_fit.hpp"

#include <tuple>

#include "linalg/lapack.hpp"
#include "representation/components.hpp"

namespace similis {

Token LinearFit::scale_token() {
  return Token::choice(
      "scale",
      {{Scaling::none, "none", "X is not z-scored"},
       {Scaling::train, "train",
        "each column of X is z-scored with the training rows' mean and standard deviation"},
       {Scaling::each, "each",
        "the training rows and the test rows of X are z-scored separately"}});
}

Token LinearFit::scale_targets_token() {
  return Token::flag("scale_targets",
                     "divide each target by its standard deviation on the training rows, fit, and "
                     "scale the predictions back");
}

LinearFit::LinearFit(const ParsedName& parsed, bool intercept, bool scales_targets)
    : Predictivity(parsed, intercept),
      scaling_(parsed.choice<Scaling>("scale")),
      scales_targets_(scales_targets) {}

unsigned LinearFit::invariances(const ParsedName& parsed, bool intercept, unsigned others) {
  if (!parsed.is_default("scale")) return kTranslation | kColumnOrder | kScale | kColumnScales;
  return (intercept ? kRigidMotions : kOrthogonalMaps) | others;
}

CachedMatrixPtr LinearFit::design(const CachedMatrix& input, const Context& context) const {
  const bool any_basis_serves =
      scaling_ == Scaling::none && splitting().type() != Splitting::Type::none;
  return any_basis_serves ? narrowed(input, origin(), context) : unowned(input);
}

void LinearFit::reduce(const CachedMatrix& input, const SharedWork& /*shared*/,
                       const Context& outer) const {
  const std::vector<Split> splits = splitting().cut(input.rows(), outer);
  const CachedMatrixPtr x = design(input, outer.step(0));
  if (!DecomposeSplit::worth_keeping(*x, splits.size(), outer)) return;
  outer.with_scratch(DecomposeSplit::bytes(*x)).for_each(splits.size(), [&](size_t k, size_t) {
    std::ignore = x->get(decomposition(splits[k]), outer.step(0));
    outer.advance(1 / real(splits.size()));
  });
}

Predictor LinearFit::predictor(const Cell& cell, const Targets& targets,
                               const std::vector<Split>& splits, const Context& outer) const {
  return [this, x = design(cell.x, outer), &targets, &splits](size_t k, const Context& context) {
    return predict(*decomposition(splits[k]).of(*x, splits.size(), context), splits[k], targets,
                   context);
  };
}

Prediction LinearFit::predict(const SplitBasis& basis, const Split& split, const Targets& targets,
                              const Context& context) const {
  Matrix known = targets.rows(split.training(), context);
  std::vector<double> means(known.columns());
  if (has_intercept()) means = centre(known);
  std::vector<double> deviations(known.columns(), 1.0);
  if (scales_targets_) {
    // The deviation is about the mean, with or without an intercept.
    Matrix centred = known.copy(context);
    centre(centred);
    deviations = standardise(centred, targets.scaled.scale());
    divide_columns(known, deviations);
  }
  Prediction prediction =
      fit({basis, known, multiply(transposed(basis.left), known, context)}, context);
  if (scales_targets_) prediction.deviations = prediction.deviations.weighted(deviations, context);
  prediction.offsets = std::move(means);
  return prediction;
}

}  // namespace similis
