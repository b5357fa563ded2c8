// Canonical correlations, weighted by how much of X each one accounts for.
#include <cmath>

#include "algorithms/rounding.hpp"
#include "linalg/svd.hpp"
#include "linalg/tridiagonal.hpp"
#include "measures/alignment/canonical.hpp"

namespace similis {
namespace {

/// Each hᵢ's products with the columns of the uncentred X, for `weights=unwhitened`. Vectors are
/// held by their coordinates on U and on the constant vector.
Matrix unwhitened_projections(const Subspace& x, const Matrix& left, const Matrix& loadings,
                              const Context& context) {
  const size_t rank = x.count;
  const auto summary = x.input->get(SummariseColumns{}, context);
  const auto offset = [&](size_t j) {
    return (summary->first[j] + summary->means[j]) * x.components->scale *
           std::sqrt(real(x.input->rows()));
  };
  const Matrix directions =
      multiply(Matrix::of(left.columns(), rank, context,
                          [&](size_t i, size_t k) { return left(k, i) / x.values()[k]; }),
               loadings, context);
  Matrix variates(left.columns(), rank + 1, context);
  for (size_t i = 0; i < variates.rows(); ++i) {
    context.checkpoint();
    const double largest =
        std::ranges::max(directions.row(i), {}, [](double entry) { return std::abs(entry); });
    for (size_t k = 0; k < rank; ++k)
      variates(i, k) = std::copysign(x.values()[k], largest) * left(k, i);
    variates(i, rank) = offset(i);
    orthogonalise(variates.row(i), variates, i);
    const double length = std::sqrt(squared_norm(variates.row(i)));
    for (double& entry : variates.row(i)) entry /= length;
  }
  return multiply(
      variates,
      Matrix::of(rank + 1, loadings.columns(), context,
                 [&](size_t k, size_t j) { return k < rank ? loadings(k, j) : offset(j); }),
      context);
}

/// Equal correlations leave their variates open, and rounding would choose them. The principal axes
/// of X among them depend on the data alone.
Svd canonical_variates(const Matrix& product, const Matrix& loadings, const Context& context) {
  constexpr Rounding kRounding{.absolute = 1e-9};  // bases from a Gram matrix keep about 10 digits
  Svd svd = decompose(product, context);
  const size_t count = svd.values.size();
  const size_t rank = svd.left.rows();
  for (size_t begin = 0, end = 1; begin < count; begin = end++) {
    while (end < count && kRounding.ties(svd.values[begin], svd.values[end])) ++end;
    const size_t size = end - begin;
    if (size == 1 || size == count) continue;  // if all are equal, the weights do not matter
    const Matrix tied =
        Matrix::of(rank, size, context, [&](size_t k, size_t i) { return svd.left(k, begin + i); });
    const Matrix axes = multiply(
        tied, decompose(multiply(transposed(tied), loadings, context), context).left, context);
    for (size_t k = 0; k < rank; ++k) std::ranges::copy(axes.row(k), &svd.left(k, begin));
  }
  return svd;
}

/// How fast Σ|own| changes, as a share of itself, when `own` turns towards `other`.
double slope_of_weight(std::span<const double> own, std::span<const double> other) {
  double slope = 0;
  double weight = 0;
  for (size_t j = 0; j < own.size(); ++j) {
    slope += std::copysign(1.0, own[j]) * other[j];
    weight += std::abs(own[j]);
  }
  return std::abs(slope) / weight;
}

class Pwcca final : public CanonicalMeasure {
 public:
  explicit Pwcca(const ParsedName& parsed)
      : CanonicalMeasure(parsed, {}), unwhitened_(!parsed.is_default("weights")) {}

  [[nodiscard]] unsigned revision() const override { return 1; }

  [[nodiscard]] Needs needs() const override {
    return unwhitened_ ? Needs::covariance_and_means : Needs::covariance;
  }

 private:
  [[nodiscard]] bool takes_frames() const override { return !unwhitened_; }

  void reduce_by_svd(const CachedMatrix& input, const Context& context) const override {
    std::ignore = input.get(Loadings{Origin::mean}, context);
  }

  [[nodiscard]] Weighted weigh(const Subspace& x, const Matrix& product, bool squared,
                               const Context& context) const override {
    const auto loadings = x.input->get(Loadings{Origin::mean}, context);
    const Svd svd = canonical_variates(product, *loadings, context);
    return weigh_projections(unwhitened_ ? unwhitened_projections(x, svd.left, *loadings, context)
                                         : multiply(transposed(svd.left), *loadings, context),
                             svd.values, squared);
  }

  [[nodiscard]] Weighted weigh(const Frame& x, const Matrix& product, double error, bool squared,
                               const Context& context) const override {
    if (error > 0) return weigh_in_single(*x.loadings, product, error, squared, context);
    const Svd svd = canonical_variates(product, *x.loadings, context);
    return weigh_projections(multiply(transposed(svd.left), *x.loadings, context), svd.values,
                             squared);
  }

  static Weighted weigh_in_single(const Matrix& loadings, const Matrix& product, double error,
                                  bool squared, const Context& context) {
    const size_t count = std::min(product.rows(), product.columns());
    const Tridiagonal gram(multiply_by_own_transpose(product, context), context);
    std::vector<double> values = gram.eigenvalues();
    const Matrix variates = gram.rough_eigenvectors({values.data(), count}, context);
    for (double& value : values) value = std::sqrt(std::max(value, 0.0));
    const Matrix projections = multiply_in_single(variates, loadings, context);
    Weighted sum = weigh_projections(projections, values, squared);
    // Rounding turns a variate towards its neighbours by its part of the error over their distance.
    // The turns are independent.
    const double part = error / std::sqrt(real(count));
    double squares = 0;
    for (size_t i = 0; i < count; ++i) {
      const double above = i > 0 ? values[i - 1] - values[i] : 1;
      const double below = i + 1 < values.size() ? values[i] - values[i + 1] : 1;
      const double turn = part / std::max(part, std::min(above, below));
      const size_t nearest = i > 0 && above < below ? i - 1 : i + 1;
      const double slope =
          nearest < count ? slope_of_weight(projections.row(i), projections.row(nearest)) : 1;
      const double change = turn * (turn + slope) * std::max(sum.weights[i], 1 / real(count));
      squares += std::pow(change * (std::pow(values[i], squared ? 2 : 1) - sum.value), 2);
    }
    sum.error = (squared ? 2 * error : error) + std::sqrt(squares);
    return sum;
  }

  static Weighted weigh_projections(const Matrix& projections, std::span<const double> correlations,
                                    bool squared) {
    Weighted sum{0, std::vector<double>(projections.rows())};
    for (size_t i = 0; i < projections.rows(); ++i) {
      for (const double entry : projections.row(i)) sum.weights[i] += std::abs(entry);
    }
    const double total = sum_of(sum.weights);
    for (size_t i = 0; i < sum.weights.size(); ++i) {
      sum.weights[i] /= total;
      sum.value += sum.weights[i] * std::pow(std::min(correlations[i], 1.0), squared ? 2 : 1);
    }
    return sum;
  }

  bool unwhitened_;
};

}  // namespace

Family pwcca_family() {
  return {
      {.form = {"pwcca",
                "Projection-weighted canonical correlation",
                {Token::choice(
                     "weights",
                     {{"canonical", "hᵢ is X's canonical variate, and M = X̄"},
                      {"unwhitened",
                       "a widely copied fault, for comparing with old results: "
                       "hᵢ skips the whitening and gets the mean of column i added, and M = X"}}),
                 CanonicalMeasure::size_token()},
                CanonicalMeasure::normalise},
       .scoring = {CanonicalMeasure::scoring_token()},
       .formula = "s = Σ wᵢρᵢ, with ρ as in cca and wᵢ proportional to Σⱼ |⟨hᵢ, column j of M⟩|",
       .equations = {{R"(s = \sum_i w_i \rho_i)",
                      R"(The $\rho_i$ are the canonical correlations, as in `cca`.)"},
                     {R"(w_i \propto \sum_j \lvert \langle h_i, m_j \rangle \rvert)",
                      "The weights sum to 1. With the default tokens, $m_j$ is column $j$ of "
                      R"($\bar{X}$, and $h_i$ is the weighted sum of those columns that )"
                      R"(attains $\rho_i$, scaled to length 1.)"}},
       .notes = "A canonical correlation counts for more if its direction accounts for more of X. "
                "The weights come from X alone, so the measure is not symmetric, and it ignores "
                "every invertible linear map of Y. If two ρ are equal, the weights are not unique. "
                "Otherwise it behaves as cca does. Each pair costs an SVD with its vectors.",
       .source = "Morcos, Raghu and Bengio (2018)",
       .examples = {"pwcca", "pwcca-weights=unwhitened-distance=one_minus_score"},
       .traits =
           [](const ParsedName& parsed) {
             return CanonicalMeasure::traits(
                 parsed,
                 parsed.is_default("weights") ? kTranslation | kScale | kColumnOrder : kScale,
                 false);
           }},
      construct<Pwcca>,
      CanonicalMeasure::relations()};
}

}  // namespace similis
