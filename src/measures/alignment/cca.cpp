// The mean canonical correlation, of the inputs or of their principal components.
#include "linalg/svd.hpp"
#include "measures/alignment/canonical.hpp"

namespace similis {
namespace {

class Cca final : public CanonicalMeasure {
 public:
  explicit Cca(const ParsedName& parsed)
      : CanonicalMeasure(parsed, parsed.form().word == "cca" ? Truncation() : Truncation(parsed)),
        by_first_(!parsed.is_default("divide")) {}

  [[nodiscard]] RowWeight row_weight() const override { return RowWeight::bounded; }

 private:
  [[nodiscard]] Weighted weigh(const Subspace& /*x*/, const Matrix& product, bool squared,
                               const Context& context) const override {
    return average(product, 0, squared, context);
  }

  [[nodiscard]] Weighted weigh(const Frame& /*x*/, const Matrix& product, double error,
                               bool squared, const Context& context) const override {
    return average(product, error, squared, context);
  }

  [[nodiscard]] Weighted average(const Matrix& product, double error, bool squared,
                                 const Context& context) const {
    const size_t count = std::min(product.rows(), product.columns());
    const size_t divisor = by_first_ ? product.rows() : count;
    const double sum = squared     ? squared_norm(product)
                       : error > 0 ? rough_nuclear_norm(product, context)
                                   : nuclear_norm(product, context);
    return {sum / real(divisor), std::vector(count, 1 / real(divisor)),
            real(divisor - count) / real(divisor), squared ? 2 * error : error};
  }

  bool by_first_;
};

std::vector<Token> cca_tokens() {
  return {Token::choice("divide", {{"min", "wᵢ is 1 over the smaller rank"},
                                   {"first", "wᵢ is 1 over X's rank"}}),
          CanonicalMeasure::size_token()};
}

std::vector<InputChange> cca_input_changes(const ParsedName& name, const ParsedName& goal) {
  if (name.sets("size")) return {};  // it would be the size of the reduced input
  return Truncation::changes_towards(goal, "cca", "svcca");
}

}  // namespace

Family cca_family() {
  return {
      {.form = {"cca", "Mean canonical correlation", cca_tokens(), CanonicalMeasure::normalise},
       .scoring = {CanonicalMeasure::scoring_token()},
       .formula = "s = Σ wᵢρᵢ, with ρ the cosines of the principal angles between the column "
                  "spaces of X̄ and Ȳ",
       .notes = "It ignores every invertible linear map. Dead and duplicated columns add no "
                "correlation. If either rank is n − 1, as is usual with more columns than rows, "
                "every ρ is 1. Undefined if all rows of an input are equal. It costs one Cholesky "
                "factorisation an input, or an SVD if that is ill conditioned, and the singular "
                "values of one product a pair.",
       .source = "Hotelling (1936)",
       .examples = {"cca", "cca-divide=first-squared_score",
                    "cca-size=raw-prep=zscore-distance=euclidean"},
       .traits =
           [](const ParsedName& parsed) {
             return CanonicalMeasure::traits(parsed, kRigidMotions | kScale | kColumnScales,
                                             parsed.is_default("divide"));
           }},
      construct<Cca>,
      CanonicalMeasure::relations({.input_changes = cca_input_changes})};
}

Family svcca_family() {
  return {
      {.form = {"svcca", "Mean canonical correlation of the leading principal components",
                join_tokens({Truncation::tokens(), cca_tokens()}),
                [](ParsedName& parsed) {
                  Truncation::normalise_required(parsed);
                  CanonicalMeasure::normalise(parsed);
                }},
       .scoring = {CanonicalMeasure::scoring_token()},
       .formula = "cca of the reduced inputs; the reduction is var=0.99 if none is given",
       .notes = "A cut between equal singular values leaves the value open. One decomposition of "
                "an input serves every reduction.",
       .source = "Raghu, Gilmer, Yosinski and Sohl-Dickstein (2017)",
       .examples = {"svcca", "svcca-dim=3-distance=euclidean", "svcca-mass=0.8-pca=uncentered"},
       .traits =
           [](const ParsedName& parsed) {
             return CanonicalMeasure::traits(
                 parsed, (parsed.is_default("pca") ? kRigidMotions : kOrthogonalMaps) | kScale,
                 parsed.is_default("divide"), true);
           }},
      construct<Cca>,
      CanonicalMeasure::relations(
          {.listed_goals = {"svcca-dim={dim}", "svcca-var=0.95", "svcca-var=0.99"}})};
}

}  // namespace similis
