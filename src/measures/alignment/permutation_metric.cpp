// The angle or distance between two inputs after the best reordering of columns.
#include "measures/alignment/subspace.hpp"
#include "measures/column_match.hpp"
#include "measures/scoring.hpp"
#include "representation/cross_product.hpp"

namespace similis {
namespace {

class PermutationMetric final : public Measure {
 public:
  explicit PermutationMetric(const ParsedName& parsed)
      : origin_(parsed.has("uncentered") ? Origin::zero : Origin::mean), scoring_(parsed) {}

  [[nodiscard]] RowWeight row_weight() const override { return RowWeight::variance; }

  [[nodiscard]] Needs needs() const override { return products_from(origin_); }

  void reduce(const CachedMatrix& input, const SharedWork& /*shared*/,
              const Context& context) const override {
    column_panels(input, origin_, context);
  }

  [[nodiscard]] Score score(const Cell& cell, const Context& context) const override {
    const ColumnMatch match = match_columns(cell.x, cell.y, origin_, cell, context);
    if (!scoring_.is_euclidean()) require_spread(cell, match.x_norm > 0, match.y_norm > 0, origin_);
    return {scoring_(match.cosine, match.x_norm, match.y_norm)};
  }

  [[nodiscard]] Cost cost(const PairShape& shape) const override { return shape.columns(2); }

 private:
  Origin origin_;
  Scoring scoring_;
};

Traits permutation_traits(const ParsedName& parsed) {
  const Scoring scoring(parsed);
  Traits traits = scoring.traits(-1);
  traits.invariances = kColumnOrder | (parsed.has("uncentered") ? 0U : kTranslation) |
                       (scoring.is_euclidean() ? 0U : kScale);
  if (!parsed.has("uncentered")) traits.sizes = Sizes::centred_norms;
  return traits;
}

}  // namespace

Family permutation_metric_family() {
  return {
      {.form = {"permutation_metric",
                "Similarity after the best reordering of columns",
                {Token::flag("uncentered", "the columns are not centred")}},
       .scoring = {Scoring::token().always_written()},
       .formula = "s = the largest ⟨X̄P, Ȳ⟩ / (‖X̄‖ ‖Ȳ‖) over permutations P, after padding with "
                  "zero columns",
       .equations = {{R"(s = \max_P \frac{\langle \bar{X} P, \bar{Y} \rangle}{\lVert \bar{X} )"
                      R"(\rVert \cdot \lVert \bar{Y} \rVert})",
                      "$P$ runs over all reorderings of the columns. The narrower input is first "
                      "padded with columns of zeros."}},
       .notes = "It is stricter than procrustes: columns may change places, but they cannot be "
                "mixed or change sign. If all rows of an input are equal, its size is 0 and s is "
                "undefined. Each pair costs a p × q matrix product and a search for the best "
                "matching, whose time grows at worst with the cube of the width.",
       .source = "Williams, Kunz, Kornblith and Linderman (2021)",
       .aliases = {{"permutation_procrustes", "permutation_metric-uncentered-distance=euclidean"}},
       .examples = {"permutation_metric-distance=angular", "permutation_metric-uncentered"},
       .traits = permutation_traits},
      construct<PermutationMetric>};
}

}  // namespace similis
