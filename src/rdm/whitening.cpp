#include "rdm/whitening.hpp"

#include <cmath>

#include "linalg/lapack.hpp"
#include "rdm/condensed.hpp"
#include "rdm/stacks.hpp"
#include "simd/dispatch.hpp"
#include "support/text.hpp"

namespace similis::rdm {
namespace {

/// The pairs of n conditions, some of which may be missing.
struct Pairs {
  size_t conditions;
  const std::vector<bool>& observed;

  /// Calls visit(k, i, j) for the k-th of the observed pairs, or of the missing ones.
  template <class Visit>
  void each(bool wanted, const Visit& visit) const {
    size_t k = 0;
    for_each_pair(conditions, [&](size_t position, size_t i, size_t j) {
      if ((observed.empty() || observed[position]) == wanted) visit(k++, i, j);
    });
  }

  /// Symmetric, with zeros for the missing pairs.
  [[nodiscard]] Matrix square(std::span<const double> entries, const Context& context) const {
    Matrix matrix(conditions, conditions, context);
    each(true, [&](size_t k, size_t i, size_t j) { matrix(i, j) = matrix(j, i) = entries[k]; });
    return matrix;
  }
};

Matrix inverse_or_refuse(Matrix matrix) {
  std::optional<Matrix> inverse = invert_positive_definite(std::move(matrix));
  if (!inverse)
    refuse(
        "sigma_k is too nearly singular for the entries that are observed; add a little to its "
        "diagonal, or leave it out");
  return std::move(*inverse);
}

/// With a diagonal Σ, V is diagonal plus rank n, and Woodbury's identity leaves an n × n system K.
/// With no entry missing, K is itself diagonal plus rank one.
class DiagonalWhitening final : public Whitening {
 public:
  DiagonalWhitening(const Matrix& variances, Pairs pairs, const Context& context) : pairs_(pairs) {
    for (const double variance : variances) weights_.push_back(1 / variance);
    if (pairs.observed.empty()) return;
    Matrix system = Matrix::of(pairs.conditions, pairs.conditions, context,
                               [&](size_t i, size_t j) { return i == j ? 2 * weight(i, i) : 0; });
    pairs.each(true, [&](size_t, size_t i, size_t j) {
      system(i, j) = system(j, i) = weight(i, j);
      system(i, i) += weight(i, j);
      system(j, j) += weight(i, j);
    });
    inverse_ = inverse_or_refuse(std::move(system));
  }

  void solve(std::span<double> entries, const Context& /*context*/) const override {
    const size_t n = pairs_.conditions;
    std::vector<double> sums(n);
    pairs_.each(true, [&](size_t k, size_t i, size_t j) {
      sums[i] += weight(i, j) * entries[k];
      sums[j] += weight(i, j) * entries[k];
    });
    const double weight_total = simd::loops().sum(weights_.data(), n);
    const double common = simd::loops().sum(sums.data(), n) / weight_total;
    std::vector<double> shifts(n);
    for (size_t i = 0; i < n; ++i) {
      shifts[i] = pairs_.observed.empty() ? (2 * sums[i] / weights_[i] - common) / weight_total
                                          : dot(inverse_.row(i), sums);
    }
    pairs_.each(true, [&](size_t k, size_t i, size_t j) {
      entries[k] = weight(i, j) * (entries[k] - shifts[i] - shifts[j]);
    });
  }

 private:
  [[nodiscard]] double weight(size_t i, size_t j) const { return weights_[i] * weights_[j] / 2; }

  Pairs pairs_;
  std::vector<double> weights_;
  Matrix inverse_;
};

/// With no entry missing, (V⁻¹y)ᵢⱼ = ½(WDW)ᵢⱼ, where W is the precision of Σ's contrasts. A few
/// gaps are filled with the values that make this 0 there; with many, it preconditions conjugate
/// gradients.
class DenseWhitening final : public Whitening {
 public:
  DenseWhitening(const Matrix& sigma, Pairs pairs, const Context& context)
      : pairs_(pairs),
        sigma_(sigma.copy(context)),
        precision_(pairs.conditions, pairs.conditions, context) {
    const Matrix inverse = inverse_or_refuse(sigma_contrasts(sigma, context));
    for (size_t i = 1; i < pairs.conditions; ++i) {
      for (size_t j = 1; j < pairs.conditions; ++j) {
        const double value = precision_(i, j) = inverse(i - 1, j - 1);
        precision_(i, 0) -= value;
        precision_(0, j) -= value;
        precision_(0, 0) += value;
      }
    }
    pairs.each(false, [&](size_t, size_t i, size_t j) { gaps_.push_back({i, j}); });
    if (iterates()) return;
    gap_inverse_ =
        inverse_or_refuse(Matrix::of(gaps_.size(), gaps_.size(), context, [&](size_t a, size_t b) {
          const auto [i, j] = gaps_[a];
          const auto [k, l] = gaps_[b];
          return precision_(i, k) * precision_(j, l) + precision_(i, l) * precision_(j, k);
        }));
  }

  void solve(std::span<double> entries, const Context& context) const override {
    if (iterates()) return solve_by_iteration(entries, context);
    Matrix square = pairs_.square(entries, context);
    if (!gaps_.empty()) {
      const Matrix unfilled = sandwich(precision_, square, context);
      std::vector<double> excess;
      for (const auto& [i, j] : gaps_) excess.push_back(unfilled(i, j));
      pairs_.each(false, [&](size_t k, size_t i, size_t j) {
        square(i, j) = square(j, i) = -dot(gap_inverse_.row(k), excess);
      });
    }
    solve_complete(square, entries, context);
  }

 private:
  [[nodiscard]] bool iterates() const {
    return gaps_.size() > std::max<size_t>(600, 4 * pairs_.conditions);
  }

  static Matrix sandwich(const Matrix& outer, const Matrix& inner, const Context& context) {
    return multiply(multiply(outer, inner, context), outer, context);
  }

  void solve_complete(const Matrix& square, std::span<double> out, const Context& context) const {
    const Matrix product = sandwich(precision_, square, context);
    pairs_.each(true, [&](size_t k, size_t i, size_t j) { out[k] = product(i, j) / 2; });
  }

  /// (Vx)ᵢⱼ = Zᵢᵢ + Zⱼⱼ − 2Zᵢⱼ, with Z = ΣLΣ and L the Laplacian of x.
  void multiply_by_v(std::span<const double> x, std::span<double> out,
                     const Context& context) const {
    Matrix negated = pairs_.square(x, context);
    for (size_t i = 0; i < negated.rows(); ++i)
      negated(i, i) = -simd::loops().sum(negated.row(i).data(), negated.rows());
    const Matrix z = sandwich(sigma_, negated, context);
    pairs_.each(true,
                [&](size_t k, size_t i, size_t j) { out[k] = 2 * z(i, j) - z(i, i) - z(j, j); });
  }

  void solve_by_iteration(std::span<double> solution, const Context& context) const {
    Matrix vectors(3, solution.size(), context);
    const auto residual = vectors.row(0);
    const auto direction = vectors.row(1);
    const auto image = vectors.row(2);
    std::ranges::copy(solution, residual.begin());
    std::ranges::fill(solution, 0);
    const double enough = 1e-26 * dot(residual, residual);
    double previous = kInfinity;
    for (size_t step = 0; dot(residual, residual) > enough; ++step) {
      if (step > 20 * gaps_.size())
        refuse(
            "sigma_k is too nearly singular for so many missing entries; add a little to its "
            "diagonal, or leave it out");
      solve_complete(pairs_.square(residual, context), image, context);
      const double current = dot(residual, image);
      for (size_t k = 0; k < image.size(); ++k)
        direction[k] = image[k] + current / previous * direction[k];
      multiply_by_v(direction, image, context);
      const double length = current / dot(direction, image);
      for (size_t k = 0; k < image.size(); ++k) {
        solution[k] += length * direction[k];
        residual[k] -= length * image[k];
      }
      previous = current;
    }
  }

  Pairs pairs_;
  Matrix sigma_;
  Matrix precision_;
  /// The two conditions of a missing entry.
  struct Gap {
    size_t i;
    size_t j;
  };
  std::vector<Gap> gaps_;
  Matrix gap_inverse_;
};

}  // namespace

std::unique_ptr<Whitening> make_whitening(const Matrix& sigma, const std::vector<bool>& observed,
                                          const Context& context) {
  const Pairs pairs{sigma.columns(), observed};
  if (sigma.rows() == 1) return std::make_unique<DiagonalWhitening>(sigma, pairs, context);
  return std::make_unique<DenseWhitening>(sigma, pairs, context);
}

}  // namespace similis::rdm
