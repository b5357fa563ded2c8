// The distance between two systems' means and noise covariances, at the rotation that suits both.
#include <cmath>
#include <tuple>

#include "linalg/small_products.hpp"
#include "linalg/svd.hpp"
#include "measures/repeats/responses.hpp"

namespace similis {
namespace {

/// For each stimulus, a matrix F of full row rank whose FᵀF is the covariance of the repeats.
struct NoiseFactors {
  std::vector<Matrix> factors;
  std::vector<double> least;  ///< singular value of each
};

struct FactorNoise {
  [[nodiscard]] static NoiseFactors compute(const CachedMatrix& input, const Context& context) {
    const auto responses = input.get(PrincipalResponses{}, context);
    const std::vector<Range> stimuli = input.runs();
    const double rounding = 16 * kEpsilon * responses->largest;
    NoiseFactors noise{std::vector<Matrix>(stimuli.size()), std::vector<double>(stimuli.size())};
    if (responses->largest == 0) return noise;
    context.for_each(stimuli.size(), [&](size_t i, size_t) {
      const Range repeats = stimuli[i];
      const auto deviation = [&](size_t a, size_t j) {
        return (responses->coordinates(repeats.begin + a, j) - responses->means(i, j)) /
               std::sqrt(real(repeats.size - 1));
      };
      const size_t width = responses->means.columns();
      const Svd svd = thin_svd(Matrix::of(repeats.size, width, context, deviation), true, context);
      const auto rank = static_cast<size_t>(
          std::ranges::count_if(svd.values, [&](double value) { return value > rounding; }));
      noise.factors[i] = Matrix::of(rank, width, context, [&](size_t k, size_t j) {
        return svd.values[k] * svd.right(k, j);
      });
      noise.least[i] = rank > 0 ? svd.values[rank - 1] : 0;
    });
    return noise;
  }
  bool operator==(const FactorNoise&) const = default;
};

/// The squared distance at a rotation, from residuals, so that a small one keeps its digits.
class GaussianLoss {
 public:
  GaussianLoss(const ResponsePair& pair, double alpha, const Context& context)
      : alpha_(alpha),
        x_means_(pair.in_frame(0, pair.responses(0).means)),
        y_means_(pair.in_frame(1, pair.responses(1).means)),
        means_pull_(multiply(transposed(y_means_), x_means_, context)) {
    for (double& entry : means_pull_) entry *= alpha / real(x_means_.rows());
    if (alpha == 2) return;
    const auto x = pair.input(0).get(FactorNoise{}, context);
    const auto y = pair.input(1).get(FactorNoise{}, context);
    for (size_t i = 0; i < x_means_.rows(); ++i) {
      noise_.push_back({pair.in_frame(0, x->factors[i]), pair.in_frame(1, y->factors[i]),
                        x->least[i] * pair.factor(0) * y->least[i] * pair.factor(1)});
    }
  }

  /// `terms`, if given, receives each stimulus's squared distance.
  LossAndPull operator()(const Matrix& rotation, const Context& context,
                         double* terms = nullptr) const {
    const size_t stimuli = x_means_.rows();
    LossAndPull result{0, means_pull_.copy(context)};
    Matrix gaps = x_means_.copy(context);
    add_product(y_means_, rotation, gaps.begin(), context, -1);
    Workspace work{Matrix::unfilled(4, round_up(rotation.size(), 8), context),
                   {rotation.size(), context}};
    for (size_t i = 0; i < stimuli; ++i) {
      context.checkpoint();
      double term = alpha_ * squared_norm(gaps.row(i));
      if (!noise_.empty())
        term += (2 - alpha_) * bures(noise_[i], rotation, result.pull, work, context);
      if (terms != nullptr) terms[i] = term;
      result.loss += term / real(stimuli);
    }
    return result;
  }

 private:
  struct NoisePair {
    Matrix f;
    Matrix g;
    double least;  ///< the product of their least singular values
  };

  struct Workspace {
    Matrix buffers;
    PolarIteration polar;
  };

  /// The squared Bures distance between FᵀF and QᵀGᵀGQ. Adds its part to the pull.
  double bures(const NoisePair& noise, const Matrix& rotation, Matrix& pull, Workspace& work,
               const Context& context) const {
    const auto& [f, g, least] = noise;
    if (f.rows() == 0 || g.rows() == 0) return squared_norm(f) + squared_norm(g);
    const auto product = [&](size_t buffer, Factor a, Factor b) {
      return write_product(a, b, work.buffers.row(buffer).data(), context);
    };
    const auto squared_gap = [](Dense<const double> a, Dense<const double> b) {
      return simd::loops().squared_difference(a.data, b.data, 1, 1, a.rows * a.columns);
    };
    const Dense<const double> turned = product(0, g, rotation);
    const Dense<const double> w = product(1, f, transposed(turned));
    work.polar.apply(work.buffers.row(1).data(), w.rows, w.columns, 2 * least);
    const Dense<const double> matched = product(2, transposed(w), f);
    add_scaled({product(3, transposed(g), matched).data, pull.size()},
               (2 - alpha_) / real(x_means_.rows()), pull);
    // W keeps lengths only from the side that has fewer rows.
    return f.rows() <= g.rows() ? squared_gap(turned, matched)
                                : squared_gap(f, product(2, w, turned));
  }

  double alpha_;
  Matrix x_means_;
  Matrix y_means_;
  Matrix means_pull_;
  std::vector<NoisePair> noise_;  ///< empty if only the means count
};

class GaussianShapeMetric final : public SearchingMeasure {
 public:
  explicit GaussianShapeMetric(const ParsedName& parsed)
      : SearchingMeasure(parsed), alpha_(parsed.number("alpha")) {}

  [[nodiscard]] Needs needs() const override { return Needs::repeats; }
  [[nodiscard]] bool searches() const override { return alpha_ < 2; }

  [[nodiscard]] Cost cost(const PairShape& shape) const override {
    const double width = ResponsePair::width(shape);
    const Cost reduction = ResponsePair::cost(shape);
    return searches() ? with_search(reduction, width, 30, 8 * shape.n * width * width) : reduction;
  }

  void reduce(const CachedMatrix& input, const SharedWork& /*shared*/,
              const Context& context) const override {
    std::ignore = input.get(PrincipalResponses{}, context);
    if (searches()) std::ignore = input.get(FactorNoise{}, context);
  }

  [[nodiscard]] Score score(const Cell& cell, const Context& context) const override {
    const ResponsePair pair(cell, context);
    const GaussianLoss loss(pair, alpha_, context);
    const auto distance = [&](double square) { return std::sqrt(square) / pair.scale(); };
    const double size = squared_norm(pair.responses(0).coordinates) / real(pair.input(0).rows());
    RotationProblem problem{
        [&](const Matrix& rotation, const Context& own) { return loss(rotation, own); },
        pair.guesses(), 1e-26 * size};
    Matrix& aligned = problem.starts.front();  // the best for the means alone
    Searched found = searches()
                         ? search(problem, distance, cell, context)
                         : Searched{{distance(loss(aligned, context).loss)}, std::move(aligned)};
    if (cell.wants_details()) {
      std::vector<double> terms(cell.x.sample_count());
      loss(found.rotation, context, terms.data());
      std::ranges::transform(terms, terms.begin(), distance);
      cell.show("stimuli", "the distance for each stimulus; the score is their root mean square",
                terms);
      pair.show_rotation(found.rotation);
    }
    return std::move(found.score);
  }

 private:
  double alpha_;
};

Traits gaussian_shape_traits(const ParsedName& /*parsed*/) {
  return {.low = 0, .closer = Direction::lower, .metric = true, .invariances = kOrthogonalMaps};
}

}  // namespace

Family gaussian_shape_metric_family() {
  const Token alpha =
      Token::number("alpha",
                    "the weight α of the means; 0 sees only the noise, and 2 only the means")
          .at_least(0)
          .at_most(2)
          .by_default("1")
          .always_written();
  return {
      {.form = {"gaussian_shape_metric",
                "Distance between the means and the noise of repeated responses",
                join_tokens({{alpha}, SearchingMeasure::tokens()})},
       .formula = "√(min over orthogonal Q of meanᵢ [α‖μᵢ − νᵢQ‖² + (2 − α) B²(Σᵢ, QᵀΓᵢQ)]), where "
                  "stimulus i has the means μᵢ, νᵢ and covariances Σᵢ, Γᵢ, and B is the Bures "
                  "distance",
       .equations = {{R"(\sqrt{\min_Q \frac{1}{n} \sum_i d_i^2})",
                      "$Q$ runs over all rotations, and $i$ over the $n$ stimuli."},
                     {R"(d_i^2 = \alpha \lVert \mu_i - \nu_i Q \rVert^2 + (2 - \alpha) )"
                      R"(B^2(\Sigma_i, Q^\top \Gamma_i Q))",
                      R"(The responses to stimulus $i$ have the mean $\mu_i$ and covariance )"
                      R"($\Sigma_i$ in $X$, and $\nu_i$ and $\Gamma_i$ in $Y$.)"},
                     {R"(B^2(\Sigma, \Gamma) = \mathrm{tr}(\Sigma) + \mathrm{tr}(\Gamma) - 2 )"
                      R"(\lVert \Sigma^{1/2} \Gamma^{1/2} \rVert_\ast)",
                      "$B$ is the Bures distance between two covariances."}},
       .notes = "Each input has three axes: stimuli × repeats × units. The repeats of X are not "
                "paired with those of Y, and each stimulus needs at least 2. The narrower input is "
                "padded with zeros, and nothing is centred. α = 1 gives the 2-Wasserstein distance "
                "between Gaussians. The best rotation is found by a search, and the value is a "
                "metric as far as that search succeeds. For n stimuli, r repeats and m units, each "
                "step of it costs O(nm²·min(r, m) + m³) time.",
       .source = "Duong et al. (2023)",
       .examples = {"gaussian_shape_metric", "gaussian_shape_metric-alpha=0.5-starts=8-seed=1",
                    "gaussian_shape_metric-alpha=2"},
       .traits = gaussian_shape_traits},
      construct<GaussianShapeMetric>};
}

}  // namespace similis
