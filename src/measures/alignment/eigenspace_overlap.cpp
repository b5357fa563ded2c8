// The overlap of two column spaces.
#include "measures/alignment/subspace.hpp"

namespace similis {
namespace {

class EigenspaceOverlap final : public SubspaceMeasure {
 public:
  explicit EigenspaceOverlap(const ParsedName& /*parsed*/) : SubspaceMeasure(Origin::zero) {}

  [[nodiscard]] RowWeight row_weight() const override { return RowWeight::bounded; }

  [[nodiscard]] Score score(const Cell& cell, const Context& context) const override {
    const Subspace x = subspace(cell.x, context);
    const Subspace y = subspace(cell.y, context);
    const bool trivial = x.is_saturated() || y.is_saturated();
    const double most = real(std::min(x.count, y.count));
    const double shared =
        trivial ? most : std::min(most, squared_norm(overlap(cell, x, y, context)));
    return Score::fixed_by_rank(shared / real(std::max(x.width, y.width)), trivial,
                                "use procrustes");
  }
};

}  // namespace

Family eigenspace_overlap_score_family() {
  return {{.form = {"eigenspace_overlap_score", "Overlap of the column spaces, without centring"},
           .formula = "‖U_XᵀU_Y‖² / max(p, q), with U an orthonormal basis of an input's columns",
           .equations = {{R"(\frac{\lVert U_X^\top U_Y \rVert^2}{\max(p, q)})",
                          "The columns of $U_X$ are perpendicular, have length 1, and span the "
                          "same space as the columns of $X$. $U_Y$ is the same for $Y$."}},
           .notes = "It divides by the number of columns, so an input of rank r scores r/p against "
                    "itself, which can be less than 1. An input of zeros gives 0. It costs one SVD "
                    "for each input and one matrix product for each pair.",
           .source = "May, Zhang, Dao and Ré (2019)",
           .examples = {"eigenspace_overlap_score"},
           .traits =
               [](const ParsedName&) {
                 return Traits{
                     .low = 0, .high = 1, .invariances = kOrthogonalMaps | kScale | kColumnScales};
               }},
          construct<EigenspaceOverlap>};
}

}  // namespace similis
