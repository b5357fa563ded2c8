// The mean singular value of the cross-covariance.
#include "measures/alignment/cross_covariance.hpp"

namespace similis {
namespace {

class PlsSvd final : public Measure {
 public:
  explicit PlsSvd(const ParsedName& /*parsed*/) {}

  [[nodiscard]] Needs needs() const override { return Needs::covariance; }

  [[nodiscard]] bool uses_blas() const override { return true; }

  void reduce(const CachedMatrix& input, const SharedWork& /*shared*/,
              const Context& context) const override {
    CrossNuclearNorm{Origin::mean, CrossNuclearNorm::tries_single(input, context)}.prepare(input,
                                                                                           context);
  }

  [[nodiscard]] Score score(const Cell& cell, const Context& context) const override {
    const size_t n = cell.x.represented_rows();
    if (n < 2) throw too_few_rows(2, n);
    const size_t count = (n - 1) * std::min(cell.x.columns(), cell.y.columns());
    return {CrossNuclearNorm::of(cell, Origin::mean, kSmallValue, context) / real(count) /
            ScaledReader(cell.x, Origin::mean, context).scale() /
            ScaledReader(cell.y, Origin::mean, context).scale()};
  }

  [[nodiscard]] Cost cost(const PairShape& shape) const override { return shape.cross_svd(); }
};

}  // namespace

Family pls_svd_family() {
  return {
      {.form = {"pls_svd", "Mean singular value of the cross-covariance"},
       .formula = "‖X̄ᵀȲ‖_* / ((n − 1) min(p, q))",
       .equations = {{R"(\frac{\lVert \bar{X}^\top \bar{Y} \rVert_\ast}{(n - 1) \min(p, q)})",
                      R"(The cross-covariance $\bar{X}^\top \bar{Y} / (n - 1)$ holds the )"
                      "covariance of each column of $X$ with each column of $Y$."}},
       .notes = "It grows with each input's scale, so an input can score higher against another "
                "than against itself. For regression by partial least squares, see pls. It takes "
                "as long as procrustes.",
       .source = "Tucker (1958)",
       .examples = {"pls_svd"},
       .traits = [](const ParsedName&) { return Traits{.low = 0, .invariances = kRigidMotions}; }},
      construct<PlsSvd>};
}

}  // namespace similis
