// Canonical correlations, weighted by how much of X each one accounts for.
#include <cmath>

#include "algorithms/rounding.hpp"
#include "linalg/svd.hpp"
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
void settle_tied_variates(Svd& svd, const Matrix& loadings, const Context& context) {
  constexpr Rounding kRounding{.absolute = 1e-9};  // bases from a Gram matrix keep about 10 digits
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
}

class Pwcca final : public CanonicalMeasure {
 public:
  explicit Pwcca(const ParsedName& parsed)
      : CanonicalMeasure(parsed, {}), unwhitened_(!parsed.is_default("weights")) {}

  [[nodiscard]] unsigned revision() const override { return 1; }

  [[nodiscard]] Needs needs() const override {
    return unwhitened_ ? Needs::covariance_and_means : Needs::covariance;
  }

  void reduce(const CachedMatrix& input, const SharedWork& /*shared*/,
              const Context& context) const override {
    std::ignore = input.get(Loadings{Origin::mean}, context);
  }

 private:
  [[nodiscard]] Weighted weigh(const Subspace& x, const Matrix& product, bool squared,
                               const Context& context) const override {
    Svd svd = decompose(product, context);
    const auto loadings = x.input->get(Loadings{Origin::mean}, context);
    settle_tied_variates(svd, *loadings, context);
    const Matrix projections = unwhitened_ ? unwhitened_projections(x, svd.left, *loadings, context)
                                           : multiply(transposed(svd.left), *loadings, context);
    Weighted sum{0, std::vector<double>(svd.values.size())};
    for (size_t i = 0; i < projections.rows(); ++i) {
      for (const double entry : projections.row(i)) sum.weights[i] += std::abs(entry);
    }
    const double total = sum_of(sum.weights);
    for (size_t i = 0; i < sum.weights.size(); ++i) {
      sum.weights[i] /= total;
      sum.value += sum.weights[i] * std::pow(std::min(svd.values[i], 1.0), squared ? 2 : 1);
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
       .notes =
           "The weights come from X alone, so it also ignores every invertible map of Y. Equal ρ "
           "leave the weights open. Otherwise it behaves as cca does, and a pair costs an SVD with "
           "vectors.",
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
