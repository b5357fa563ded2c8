// The cosine of two inputs under a Schatten norm.
#include "linalg/lapack.hpp"
#include "measures/family.hpp"
#include "representation/cross_product.hpp"

namespace similis {
namespace {

double schatten_norm(const CachedMatrix& x, const CachedMatrix& y, double order,
                     const Context& context) {
  const auto values = singular_values(cross_product(x, y, Origin::mean, context), context);
  if (values.front() == 0) return 0;
  double sum = 0;
  for (const double value : values) sum += std::pow(value / values.front(), order);
  return values.front() * std::pow(sum, 1 / order);
}

/// A reduction: it is computed once for each input of a grid, and cached.
struct OwnSchattenNorm {
  double order;
  [[nodiscard]] double compute(const CachedMatrix& input, const Context& context) const {
    const double norm = schatten_norm(input, input, order, context);
    if (norm == 0) throw Undefined("all its rows are equal", &input);
    return norm;
  }
  bool operator==(const OwnSchattenNorm&) const = default;
};

class Schatten final : public Measure {
 public:
  explicit Schatten(const ParsedName& parsed) : own_{parsed.number("order")} {}

  [[nodiscard]] Needs needs() const override { return Needs::covariance; }
  [[nodiscard]] bool uses_blas() const override { return true; }
  [[nodiscard]] Cost cost(const PairShape& shape) const override { return shape.columns(2); }

  [[nodiscard]] Score score(const Cell& cell, const Context& context) const override {
    const double own = *cell.x.get(own_, context) * *cell.y.get(own_, context);
    return {schatten_norm(cell.x, cell.y, own_.order, context) / std::sqrt(own)};
  }

 private:
  OwnSchattenNorm own_;
};

Traits schatten_traits(const ParsedName& /*parsed*/) {
  return {.low = 0, .high = 1, .invariances = kRigidMotions | kScale};
}

}  // namespace

Family schatten_family() {
  const Token order = Token::number("order", "the order r of the norm")
                          .at_least(1)
                          .by_default("2")
                          .always_written()
                          .searched_at({1, 2, 4, 8, 16});
  return {
      {.form = {"schatten", "Cosine of two inputs under a Schatten norm", {order}},
       .formula = "‖X̄ᵀȲ‖ᵣ / √(‖X̄ᵀX̄‖ᵣ ‖ȲᵀȲ‖ᵣ), with ‖·‖ᵣ the r-norm of the singular values",
       .equations = {{R"(\frac{N(X, Y)}{\sqrt{N(X, X) \cdot N(Y, Y)}})",
                      R"($N(X, Y)$ is the $r$-norm of the )"
                      R"(singular values of $\bar{X}^\top \bar{Y}$.)"}},
       .notes = "Undefined if all rows of an input are equal.",
       .source = "",
       .examples = {"schatten", "schatten-order=3"},
       .traits = schatten_traits},
      construct<Schatten>,
      {.identities = {
           Identity::equal("schatten-order=1", "procrustes-score", "order 1 is the nuclear norm"),
           Identity::square("schatten-order=2", "cka-kernel=linear-hsic=gretton-score")}}};
}

}  // namespace similis
