// The distance between the ridge predictors that two inputs give.
#include <cmath>

#include "measures/alignment/subspace.hpp"

namespace similis {
namespace {

class Gulp final : public SubspaceMeasure {
 public:
  explicit Gulp(const ParsedName& parsed)
      : SubspaceMeasure(Origin::mean),
        lambda_(parsed.number("lambda")),
        squared_(parsed.has("squared")) {}

  [[nodiscard]] RowWeight row_weight() const override { return RowWeight::bounded; }

  [[nodiscard]] Score score(const Cell& cell, const Context& context) const override {
    const Subspace x = subspace(cell.x, context);
    const Subspace y = subspace(cell.y, context);
    require_spread(cell, x.count > 0, y.count > 0, Origin::mean);
    const bool trivial = lambda_ == 0 && x.is_saturated() && y.is_saturated();
    const double square = trivial || &cell.x == &cell.y ? 0 : squared_distance(cell, x, y, context);
    return Score::fixed_by_rank(squared_ ? square : std::sqrt(square), trivial,
                                "give lambda= a positive value");
  }

 private:
  [[nodiscard]] std::vector<double> shrinkage(const Subspace& side) const {
    const double total = squared_norm(side.values());
    std::vector<double> factors;
    for (const double value : side.values())
      factors.push_back(value * value / (value * value + lambda_ * total));
    return factors;
  }

  [[nodiscard]] double squared_distance(const Cell& cell, const Subspace& x, const Subspace& y,
                                        const Context& context) const {
    const std::vector<double> f = shrinkage(x);
    const std::vector<double> g = shrinkage(y);
    const Matrix product = overlap(cell, x, y, context);
    const double selves = squared_norm(f) + squared_norm(g);
    const double square = selves - 2 * dot(product, overlap(cell, x, y, context, f, g));
    if (square > 1e-3 * selves) return square;
    // P_X − P_Y on X's directions, and then on all the others.
    Matrix within = x.components->left.weighted(f, context);
    add_product(y.basis(), transposed(product.weighted(g, context)), within.begin(), context, -1);
    return squared_norm(within) +
           squared_norm(outside_of(x, y, product, context).weighted(g, context));
  }

  double lambda_;
  bool squared_;
};

}  // namespace

Family gulp_family() {
  return {{.form = {"gulp",
                    "Distance between the ridge predictors built on each input",
                    {Token::number("lambda", "the penalty λ").at_least(0).by_default("0"),
                     Token::flag("squared", "the square of the distance")}},
           .formula = "‖P_X − P_Y‖, with P = U diag(e/(e + λ)) Uᵀ and e the shares of variance "
                      "along X̄'s left singular vectors U",
           .equations = {{R"(\lVert P_X - P_Y \rVert)",
                          "$P_X$ turns a target into the prediction that ridge regression on $X$ "
                          "makes of it, and $P_Y$ does so for $Y$."},
                         {R"(P_X = \sum_i \frac{e_i}{e_i + \lambda} u_i u_i^\top)",
                          R"(The $u_i$ are the left singular vectors of $\bar{X}$, and $e_i$ is )"
                          "the share of the variance that lies along $u_i$."}},
           .notes = "It is small if a linear read-out would make much the same predictions from "
                    "either input, whatever the target. At λ = 0 it ignores every invertible "
                    "linear map, and it is 0 if both inputs have rank n − 1, as is usual with more "
                    "columns than rows. It is undefined if all rows of an input are equal. It "
                    "costs one SVD for each input and one matrix product for each pair.",
           .source = "Boix-Adserà, Lawrence, Stepaniants and Rigollet (2022)",
           .examples = {"gulp-lambda=0.01", "gulp"},
           .traits =
               [](const ParsedName& parsed) {
                 return Traits{.low = 0,
                               .closer = Direction::lower,
                               .metric = !parsed.has("squared"),
                               .invariances = kRigidMotions | kScale |
                                              (parsed.number("lambda") == 0 ? kColumnScales : 0U)};
               }},
          construct<Gulp>,
          {.identities = {Identity::square("gulp", "gulp-squared")}}};
}

}  // namespace similis
