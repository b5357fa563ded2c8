// The transport distance between the eigenvalues of two systems' operators.
#include <cmath>
#include <tuple>

#include "algorithms/transport.hpp"
#include "linalg/lapack.hpp"
#include "measures/dynamics/linear_dynamics.hpp"

namespace similis {
namespace {

struct OperatorSpectrum {
  FitDynamics fit;
  [[nodiscard]] Matrix compute(const CachedMatrix& input, const Context& context) const {
    return complex_eigenvalues(input.get(fit, context)->copy(context), context);
  }
  bool operator==(const OperatorSpectrum&) const = default;
};

class DsaWasserstein final : public Measure {
 public:
  explicit DsaWasserstein(const ParsedName& parsed)
      : spectrum_{FitDynamics::read(parsed)}, squared_(parsed.has("squared")) {}

  [[nodiscard]] Needs needs() const override { return Needs::time; }
  [[nodiscard]] bool pairs_rows() const override { return false; }
  [[nodiscard]] bool uses_blas() const override { return true; }

  [[nodiscard]] Cost cost(const PairShape& shape) const override {
    Cost cost = spectrum_.fit.cost(shape);
    cost.operations += 30 * std::pow(spectrum_.fit.side(shape), 3);
    return cost;
  }

  void reduce(const CachedMatrix& input, const SharedWork& /*shared*/,
              const Context& context) const override {
    std::ignore = input.get(spectrum_, context);
  }

  [[nodiscard]] Score score(const Cell& cell, const Context& context) const override {
    const auto x = cell.x.get(spectrum_, context);
    const auto y = cell.y.get(spectrum_, context);
    const auto squared_gap = [&](size_t i, size_t j) {
      return simd::loops().squared_difference(x->row(i).data(), y->row(j).data(), 1, 1, 2);
    };
    Matrix gains = Matrix::of(x->rows(), y->rows(), context, squared_gap);
    if (const double widest = std::ranges::max(gains); widest > 0) {
      for (double& gain : gains) gain /= -widest;
    }
    Matrix plan(cell.wants_details() ? x->rows() : 0, y->rows(), context);
    double square = 0;
    for (const auto& [i, j, mass] : best_transport(gains, context)) {
      square += mass * squared_gap(i, j);
      if (cell.wants_details()) plan(i, j) = mass;
    }
    cell.show("x_eigenvalues", "a row with the real and imaginary part of each eigenvalue of A",
              *x);
    cell.show("y_eigenvalues", "the same for B", *y);
    cell.show("plan", "the mass that moves from each eigenvalue of A to each of B", plan);
    return {squared_ ? square : std::sqrt(square)};
  }

 private:
  OperatorSpectrum spectrum_;
  bool squared_;
};

Traits dsa_wasserstein_traits(const ParsedName& parsed) {
  return {.low = 0,
          .closer = Direction::lower,
          .metric = !parsed.has("squared"),
          .invariances = FitDynamics::read(parsed).invariances()};
}

}  // namespace

Family dsa_wasserstein_family() {
  const Token squared = Token::flag("squared", "the square of the distance");
  return {
      {.form = {"dsa_wasserstein", "Distance between the eigenvalues of two systems' dynamics",
                join_tokens({FitDynamics::tokens(), {squared}}), FitDynamics::normalise},
       .formula = "the 2-Wasserstein distance between the complex eigenvalues of the operators "
                  "A and B of dsa, where those of one operator have equal weights",
       .equations = {{R"(\sqrt{\min_F \sum_{i, j} F_{ij} \lvert \lambda_i - \mu_j \rvert^2})",
                      R"(The $\lambda_i$ and $\mu_j$ are the complex eigenvalues of the )"
                      "operators $A$ and $B$ of `dsa`. Those of one operator share a weight "
                      "of 1 equally. $F$ runs over the ways to move all the weight from the "
                      "first set to the second."}},
       .notes =
           "Each input is trials × time × units, as in dsa. Nothing is padded, and the value is "
           "exact, since no rotation has to be searched for. It is undefined if the steps do not "
           "determine an operator. It costs one SVD for each input, and O(k³) time at rank k.",
       .source = "Ostrow et al. (2023)",
       .examples = {"dsa_wasserstein", "dsa_wasserstein-delays=2-rank=3-squared"},
       .traits = dsa_wasserstein_traits},
      construct<DsaWasserstein>,
      {.identities = {Identity::square("dsa_wasserstein", "dsa_wasserstein-squared")}}};
}

}  // namespace similis
