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
  return {
      Token::choice(
          "divide",
          {{"min", "the mean of the correlations: each wᵢ is 1 over the smaller of the two ranks"},
           {"first", "each wᵢ is 1 over X's rank, so dimensions that Y lacks count as 0"}}),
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
       .equations = {{R"(s = \sum_i w_i \rho_i)",
                      R"(The canonical correlation $\rho_1$ is the highest correlation between )"
                      "a weighted sum of the columns of $X$ and one of those of $Y$. Each "
                      R"(further $\rho_i$ is the highest among the sums that are uncorrelated )"
                      "with the earlier ones. By default the weights $w_i$ make $s$ their "
                      "mean."}},
       .notes = "It ignores every invertible linear map of an input, and constant or duplicated "
                "columns add no correlation. It needs many more rows than columns: if either input "
                "has rank n − 1, as is usual with more columns than rows, every ρ is 1 whatever "
                "the data. Use svcca or procrustes then. It is undefined if all rows of an input "
                "are equal. Each input costs one Cholesky factorisation, or an SVD if its columns "
                "are nearly dependent. Each pair costs the singular values of one matrix product.",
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
       .equations = {{R"(s = \mathrm{cca}(\tilde{X}, \tilde{Y}))",
                      R"($\tilde{X}$ and $\tilde{Y}$ are the inputs reduced to their leading )"
                      "principal components. The token `dim`, `var` or `mass` says how many "
                      "are kept, and the default is `var=0.99`."}},
       .notes =
           "It drops the directions of little variance, which are often noise, before it takes "
           "cca. If the cut falls between two equal singular values, either direction may be kept, "
           "so the value is not unique. One decomposition of an input serves every reduction.",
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
