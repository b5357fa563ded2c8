// Partial least squares regression, which needs only AᵀA and AᵀB. Those come from the products of a
// tall X's columns, and otherwise from A's SVD, in whose coordinates AᵀA is diagonal.
#include <cmath>
#include <numeric>

#include "linalg/lapack.hpp"
#include "measures/predictivity/linear_fit.hpp"
#include "measures/predictivity/power_iteration.hpp"
#include "representation/precision.hpp"
#include "representation/split_moments.hpp"

namespace similis {
namespace {

/// One split, in some coordinates of X.
struct PlsProblem {
  Matrix cross;  ///< BᵀA
  /// out = AᵀA · in. Returns false if rounding has taken over.
  std::function<bool(std::span<const double> in, std::span<double> out)> covary;
  double squared_norms;  ///< ‖A‖²‖B‖²
  const Matrix& test;    ///< Z
};

class Pls final : public LinearFit {
 public:
  explicit Pls(const ParsedName& parsed)
      : LinearFit(parsed, true, parsed.has("scale_targets")),
        components_(parsed.integer("components")),
        tolerance_(parsed.number("tol")) {}

  void reduce(const CachedMatrix& input, const SharedWork& shared,
              const Context& context) const override {
    if (moments(input, splitting().cut(input.rows(), context), context)) return context.advance(1);
    LinearFit::reduce(input, shared, context);
  }

  static Traits traits(const ParsedName& parsed) {
    return Predictivity::traits(parsed, invariances(parsed, true, kScale));
  }

 private:
  /// Null unless the products of a tall X's columns serve all splits.
  [[nodiscard]] std::shared_ptr<const SplitMoments> moments(const CachedMatrix& x,
                                                            const std::vector<Split>& splits,
                                                            const Context& context) const {
    if (scaling() != Scaling::none || scales_targets() || statistic().reads_rows()) return nullptr;
    return TakeSplitMoments{splits, origin()}.of(x, context);
  }

  [[nodiscard]] Predictor predictor(const Cell& cell, const Targets& targets,
                                    const std::vector<Split>& splits,
                                    const Context& outer) const override {
    Predictor refit = LinearFit::predictor(cell, targets, splits, outer);
    auto found = moments(cell.x, splits, outer);
    // The targets are held twice over.
    const double bytes = real(cell.y.rows() * cell.y.columns() * sizeof(double));
    if (!found || !leaves_room(2 * bytes, outer)) return refit;
    const auto x =
        std::make_shared<PackedSplits<double>>(std::move(found), targets.columns.size, outer);
    const auto cross = std::make_shared<CrossMoments<double>>(*x, targets.all_rows(outer), outer);
    return [this, refit, x, cross](size_t k, const Context& context) {
      std::optional<Prediction> prediction = fit_moments(*x->moments, *cross, k, context);
      return prediction ? std::move(*prediction) : refit(k, context);
    };
  }

  [[nodiscard]] std::optional<Prediction> fit_moments(const SplitMoments& x,
                                                      const CrossMoments<double>& cross,
                                                      size_t split, const Context& context) const {
    constexpr double kLeastShare = 1e-3;     // of a target's squares, in the training rows
    constexpr double kLeastVariance = 1e-6;  // of a component, beside that of its terms
    auto training = cross.training(split, context);
    if (!std::ranges::equal(training.squares, cross.squares(),
                            [](double part, double all) { return part >= kLeastShare * all; })) {
      std::vector<size_t> columns(training.squares.size());
      std::iota(columns.begin(), columns.end(), 0);
      training.product = cross.exact_product(split, columns, context);
    }
    const Matrix& gram = x.training[split].gram;
    const auto covary = [&](std::span<const double> in, std::span<double> out) {
      double terms = 0;
      for (size_t k = 0; k < out.size(); ++k) {
        out[k] = dot(gram.row(k), in);
        terms += std::pow(in[k] * x.lengths[k], 2);
      }
      return dot(in, out) > kLeastVariance * terms;
    };
    const Matrix test = x.test_rows(split, context);
    std::optional<Matrix> predicted = solve({training.product.transpose(context), covary,
                                             trace_of(gram) * sum_of(training.squares), test},
                                            context);
    if (!predicted) return std::nullopt;
    return Prediction{std::move(*predicted), std::move(training.offsets)};
  }

  [[nodiscard]] Prediction fit(Training training, const Context& context) const override {
    const std::vector<double>& values = training.basis.values;
    const auto covary = [&](std::span<const double> in, std::span<double> out) {
      for (size_t k = 0; k < out.size(); ++k) out[k] = values[k] * values[k] * in[k];
      return true;
    };
    return {
        *solve(
            {Matrix::of(training.projected.columns(), values.size(), context,
                        [&](size_t j, size_t k) { return values[k] * training.projected(k, j); }),
             covary, squared_norm(values) * squared_norm(training.targets), training.basis.test},
            context),
        {}};
  }

  /// The predicted test rows. Empty only if `covary` fails.
  [[nodiscard]] std::optional<Matrix> solve(PlsProblem problem, const Context& context) const {
    const size_t size = problem.cross.columns();
    const size_t most = std::min(components_, size);
    Matrix rotations(most, size, context);
    Matrix loadings(most, size, context);
    Matrix coefficients(most, problem.cross.rows(), context);
    PowerIteration iteration(std::move(problem.cross), most, tolerance_);
    for (size_t h = 0; h < most; ++h) {
      const std::vector<double> weight =
          next_direction(iteration, 1e-24 * problem.squared_norms, context);
      if (weight.empty()) break;
      const std::span<double> rotation = rotations.row(h);
      std::ranges::copy(weight, rotation.begin());
      for (size_t l = 0; l < h; ++l)
        add_scaled(rotations.row(l), -dot(loadings.row(l), weight), rotation);
      if (!problem.covary(rotation, loadings.row(h))) return std::nullopt;
      const double variance = dot(loadings.row(h), rotation);
      for (double& entry : loadings.row(h)) entry /= variance;
      add_scaled(iteration.deflate(loadings.row(h), weight), 1 / variance, coefficients.row(h));
    }
    return multiply(multiply(problem.test, transposed(rotations), context), coefficients, context);
  }

  /// Empty once no row of Cᵀ has a squared norm above the floor.
  [[nodiscard]] std::vector<double> next_direction(PowerIteration& iteration, double floor,
                                                   const Context& context) const {
    const Matrix& cross = iteration.cross();
    size_t first = 0;
    while (first < cross.rows() && !(squared_norm(cross.row(first)) > floor)) ++first;
    if (first == cross.rows()) return {};
    if (tolerance_ == 0) return leading_direction(cross, context);
    return iteration.run(cross.row(first), context);
  }

  static std::vector<double> leading_direction(const Matrix& cross, const Context& context) {
    const Svd svd = decompose(cross, context);
    if (svd.values.size() > 1 && svd.values[1] > svd.values[0] * (1 - 1e-12))
      throw Undefined(
          "two directions have the same covariance, so tol=0 leaves a component open; give tol= a "
          "small positive value");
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
       .equations =
           {{R"(t = A w, \qquad w = \mathrm{argmax}_{\lVert w \rVert = 1} \lVert B^\top A w )"
             R"(\rVert)",
             "$A$ and $B$ are the centred training rows of $X$ and $Y$, so the component "
             "$t$ is the weighted sum of columns that covaries most with the targets. It "
             "is regressed out of $A$ before the next is found. $Y$ is then predicted "
             "from the components, and scored as in `ridge`."}},
       .notes =
           "All targets share the same components. Each is found by an iteration, and stopping "
           "that early, as scikit-learn does, can move the score by 0.001; so tol is part of the "
           "name. With as many components as X has rank, it equals linear_regression. "
           "Brain-Score's default is pls-pearsonr-cv=10splits-targets=median. Splits and undefined "
           "cases are those of ridge.",
       .source = "Wold, Ruhe, Wold and Dunn (1984)",
       .aliases = {{"pls", "pls-pearsonr-cv=5folds", true}},
       .examples = {"pls", "pls-r2-components=2-tol=0"},
       .traits = Pls::traits},
      construct<Pls>};
}

}  // namespace similis
