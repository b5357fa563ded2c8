// Partial least squares regression. In the coordinates of A's SVD, AᵀA is diagonal.
#include <cmath>

#include "linalg/lapack.hpp"
#include "measures/predictivity/linear_fit.hpp"

namespace similis {
namespace {

void scale_to_unit_length(std::span<double> vector) {
  const double length = std::sqrt(squared_norm(vector));
  for (double& entry : vector) entry /= length;
}

class Pls final : public LinearFit {
 public:
  explicit Pls(const ParsedName& parsed)
      : LinearFit(parsed, true, parsed.has("scale_targets")),
        components_(parsed.integer("components")),
        tolerance_(parsed.number("tol")) {}

  static Traits traits(const ParsedName& parsed) {
    return Predictivity::traits(parsed, invariances(parsed, true, kScale));
  }

 private:
  [[nodiscard]] Prediction fit(Training training, const Context& context) const override {
    const std::vector<double>& values = training.basis.values;
    const size_t most = std::min(components_, values.size());
    const double floor = 1e-24 * squared_norm(values) * squared_norm(training.targets);
    // Cᵀ, so that each target is a row.
    Matrix cross =
        Matrix::of(training.projected.columns(), values.size(), context,
                   [&](size_t j, size_t k) { return values[k] * training.projected(k, j); });
    Matrix rotations(most, values.size(), context);
    Matrix loadings(most, values.size(), context);
    Matrix coefficients(most, cross.rows(), context);
    for (size_t h = 0; h < most; ++h) {
      const std::vector<double> weight = next_direction(cross, floor, context);
      if (weight.empty()) break;
      const std::span<double> rotation = rotations.row(h);
      std::ranges::copy(weight, rotation.begin());
      for (size_t l = 0; l < h; ++l)
        add_scaled(rotations.row(l), -dot(loadings.row(l), weight), rotation);
      for (size_t k = 0; k < values.size(); ++k)
        loadings(h, k) = values[k] * values[k] * rotation[k];
      const double variance = dot(loadings.row(h), rotation);
      for (double& entry : loadings.row(h)) entry /= variance;
      for (size_t j = 0; j < cross.rows(); ++j) {
        const double covariance = dot(cross.row(j), weight);
        coefficients(h, j) = covariance / variance;
        add_scaled(loadings.row(h), -covariance, cross.row(j));
      }
    }
    return {multiply(multiply(training.basis.test, transposed(rotations), context), coefficients,
                     context),
            {}};
  }

  /// Empty once no row of Cᵀ has a squared norm above the floor.
  [[nodiscard]] std::vector<double> next_direction(const Matrix& cross, double floor,
                                                   const Context& context) const {
    constexpr int kMostSteps = 499;
    size_t first = 0;
    while (first < cross.rows() && !(squared_norm(cross.row(first)) > floor)) ++first;
    if (first == cross.rows()) return {};
    if (tolerance_ == 0) return leading_direction(cross, context);
    std::vector<double> weight(cross.row(first).begin(), cross.row(first).end());
    scale_to_unit_length(weight);
    std::vector<double> next(weight.size());
    for (int step = 0; step < kMostSteps; ++step) {
      context.checkpoint();
      std::ranges::fill(next, 0);
      simd::loops().add_projections(cross.begin(), {cross.rows(), next.size(), next.size()},
                                    weight.data(), next.data());
      scale_to_unit_length(next);
      std::swap(weight, next);
      if (simd::loops().squared_difference(weight.data(), next.data(), 1, 1, next.size()) <
          tolerance_)
        break;
    }
    return weight;
  }

  static std::vector<double> leading_direction(const Matrix& cross, const Context& context) {
    const Svd svd = decompose(cross, context);
    if (svd.values.size() > 1 && svd.values[1] > svd.values[0] * (1 - 1e-12))
      throw Undefined("two directions have the same covariance, so tol=0 leaves a component open");
    return {svd.right.row(0).begin(), svd.right.row(0).end()};
  }

  size_t components_;
  double tolerance_;
};

}  // namespace

Family pls_family() {
  return {
      {.form = {"pls", "How well partial least squares on X predicts Y",
                Predictivity::tokens(
                    {},
                    {Token::integer("components", "the number of latent components")
                         .at_least(1)
                         .by_default("25")
                         .always_written()
                         .with_placeholder({.key = "n_components", .fallback = 25, .further = {5}}),
                     Token::number("tol",
                                   "the power iteration for a component stops when a step's "
                                   "squared length is below this; 0 is exact")
                         .at_least(0)
                         .by_default("1e-6")},
                    {LinearFit::scale_token(), LinearFit::scale_targets_token()}),
                Predictivity::normalise},
       .formula = "as ridge, but regressing on the latent components of X that covary most with Y, "
                  "found one after another",
       .notes =
           "All targets share the components. Stopping early, as scikit-learn does, can move the "
           "score by 0.001, so tol is part of the name. With as many components as X has rank, "
           "it is linear_regression. Brain-Score's default is "
           "pls-pearsonr-cv=10splits-targets=median. "
           "Splits and undefined cases are those of ridge.",
       .source = "Wold, Ruhe, Wold and Dunn (1984)",
       .aliases = {{"pls", "pls-pearsonr-cv=5folds", true}},
       .examples = {"pls", "pls-r2-components=2-tol=0"},
       .traits = Pls::traits},
      construct<Pls>};
}

}  // namespace similis
