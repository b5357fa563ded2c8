// Similarity up to the symmetries of a ReLU layer: reordering and positive scaling of units.
#include <cmath>

#include "measures/column_match.hpp"
#include "measures/family.hpp"
#include "representation/cross_product.hpp"
#include "representation/prep.hpp"

namespace similis {
namespace {

class WreathProcrustes final : public Measure {
 public:
  explicit WreathProcrustes(const ParsedName& /*parsed*/) {}

  [[nodiscard]] Needs needs() const override { return Needs::covariance_and_means; }

  void reduce(const CachedMatrix& input, const SharedWork& /*shared*/,
              const Context& context) const override {
    column_panels(*unit_columns(input, context), Origin::zero, context);
  }

  [[nodiscard]] Score score(const Cell& cell, const Context& context) const override {
    const ColumnMatch match =
        match_columns(*unit_columns(cell.x, context), *unit_columns(cell.y, context), Origin::zero,
                      cell, context);
    const double farthest = 2 * std::sqrt(real(std::max(cell.x.columns(), cell.y.columns())));
    return {std::max(0.0, 1 - match.cosine.distance(match.x_norm, match.y_norm) / farthest)};
  }

  [[nodiscard]] Cost cost(const PairShape& shape) const override { return shape.columns(2); }

 private:
  static CachedMatrixPtr unit_columns(const CachedMatrix& input, const Context& context) {
    return apply_prep(unowned(input), "unit_columns", context);
  }
};

}  // namespace

Family wreath_procrustes_family() {
  return {
      {.form = {"wreath_procrustes", "Similarity after the best reordering of columns of length 1"},
       .formula = "1 − the least ‖XP − Y‖ / (2√max(p, q)) over permutations P, with columns of "
                  "length 1, not centred",
       .equations = {{R"(1 - \min_P \frac{\lVert \hat{X} P - \hat{Y} \rVert}{2 \sqrt{\max(p, )"
                      "q)}}",
                      R"($\hat{X}$ and $\hat{Y}$ are the inputs with each column scaled to )"
                      "length 1, and not centred. $P$ runs over all reorderings of the "
                      "columns, after the narrower input is padded with zeros."}},
       .notes = "It is always defined, since a column of zeros is left as it is. It takes as long "
                "as permutation_metric.",
       .source = "Godfrey, Brown, Emerson and Kvinge (2022)",
       .examples = {"wreath_procrustes"},
       .traits =
           [](const ParsedName&) {
             return Traits{
                 .low = 0, .high = 1, .invariances = kColumnOrder | kScale | kColumnScales};
           }},
      construct<WreathProcrustes>};
}

}  // namespace similis
