// With S the normalised adjacency matrix and μⱼ = tr Tⱼ(S)/n its Chebyshev moments, the trace is
// e⁻ᵗ (I₀(t) + 2 Σ Iⱼ(t) μⱼ). Terms beyond j = 20 are below 1e-10 of the measure's unit.
#include "measures/neighbours/heat_trace.hpp"

#include <cmath>
#include <numeric>
#include <random>

namespace similis {
namespace {

constexpr size_t kSparseProducts = 10;  // each gives two moments
using TraceMoments = std::array<double, 2 * kSparseProducts + 1>;

class DiffusionGraph {
 public:
  DiffusionGraph(const Neighbours& neighbours, size_t rows, size_t k, const Context& context)
      : starts_(context.budget(), rows + 1, 0) {
    Buffer<std::uint64_t> edges(context.budget(), 2 * rows * k);
    std::uint64_t* end = edges.data();
    for (std::uint64_t i = 0; i < rows; ++i) {
      for (const std::uint64_t j : neighbours.of(i, k)) {
        *end++ = i << 32U | j;
        *end++ = j << 32U | i;
      }
    }
    std::sort(edges.data(), end);
    const auto count = static_cast<size_t>(std::unique(edges.data(), end) - edges.data());
    for (size_t e = 0; e < count; ++e) starts_[(edges[e] >> 32U) + 1] = e + 1;
    columns_ = {context.budget(), count};
    values_ = {context.budget(), count};
    for (size_t e = 0; e < count; ++e) {
      columns_[e] = static_cast<std::uint32_t>(edges[e]);
      values_[e] = 1 / std::sqrt(real(row(edges[e] >> 32U).size * row(columns_[e]).size));
    }
  }

  [[nodiscard]] size_t rows() const { return starts_.size() - 1; }
  [[nodiscard]] simd::SparseRows view() const {
    return {starts_.data(), columns_.data(), values_.data(), rows()};
  }

  /// Replaces the estimates of μ₁ to μ₄ by what S and S² give.
  void set_low_moments(TraceMoments& moments, const Context& context) const {
    std::vector<double> square(rows());  // one row of S²
    double cubes = 0;
    double fourths = 0;
    for (size_t i = 0; i < rows(); ++i) {
      if (i % 1024 == 0) context.checkpoint();
      const auto two_steps = [&](const auto& visit) {
        for (size_t e = starts_[i]; e < starts_[i + 1]; ++e) {
          const Range next = row(columns_[e]);
          for (size_t f = next.begin; f < next.end(); ++f)
            visit(square[columns_[f]], values_[e] * values_[f]);
        }
      };
      two_steps([](double& entry, double weight) { entry += weight; });
      for (size_t e = starts_[i]; e < starts_[i + 1]; ++e)
        cubes += values_[e] * square[columns_[e]];
      two_steps([&](double& entry, double) {
        fourths += entry * entry;
        entry = 0;
      });
    }
    const double n = real(rows());
    const double squares = squared_norm(values_) / n;
    moments[1] = 0;
    moments[2] = 2 * squares - 1;
    moments[3] = 4 * cubes / n;
    moments[4] = 8 * fourths / n - 8 * squares + 1;
  }

 private:
  [[nodiscard]] Range row(size_t i) const { return {starts_[i], starts_[i + 1] - starts_[i]}; }

  Buffer<size_t> starts_;
  Buffer<std::uint32_t> columns_;
  Buffer<double> values_;
};

/// Σ zᵀTⱼ(S)z over the vectors in `current`, by T₂ⱼ = 2Tⱼ² − I and T₂ⱼ₊₁ = 2TⱼTⱼ₊₁ − S.
void sum_moments(const DiffusionGraph& graph, std::span<double> current, std::span<double> other,
                 double* sums) {
  std::ranges::fill(other, 0);
  sums[0] = squared_norm(current);
  for (size_t j = 1; j <= kSparseProducts; ++j) {
    simd::loops().sparse_step(graph.view(), j == 1 ? 1 : 2, current.data(), other.data());
    sums[2 * j - 1] = j == 1 ? dot(current, other) : 2 * dot(current, other) - sums[1];
    sums[2 * j] = 2 * squared_norm(other) - sums[0];
    std::swap(current, other);
  }
}

/// The modified Bessel function, by its series.
double bessel_i(size_t order, double t) {
  double term = 1;
  for (size_t k = 1; k <= order; ++k) term *= t / 2 / real(k);
  double total = 0;
  for (size_t k = 1; total + term != total; ++k) {
    total += term;
    term *= t * t / 4 / real(k * (k + order));
  }
  return total;
}

}  // namespace

double heat_time(size_t index) { return std::pow(10.0, 2 * real(index) / (kHeatTimes - 1) - 1); }

std::array<double, kHeatTimes> HeatTrace::compute(const CachedMatrix& input,
                                                  const Context& outer) const {
  const size_t n = input.rows();
  const size_t size = n * simd::kSparseVectors;
  const DiffusionGraph graph(*neighbours, n, k, outer);
  const Context context = outer.with_scratch(real(2 * size * sizeof(double)));
  Scratch<double> scratch(context, 2 * size);
  const Range vectors{0, probes > 0 ? probes : n};
  TraceMoments moments{};
  context.reduce<double>(
      vectors.pieces(simd::kSparseVectors), moments.size(),
      [&](size_t piece, double* sums, size_t slot) {
        const Range batch = vectors.piece(piece, simd::kSparseVectors);
        double* start = scratch[slot];
        std::fill_n(start, size, 0);
        if (probes == 0) {
          for (size_t v = 0; v < batch.size; ++v)
            start[(batch.begin + v) * simd::kSparseVectors + v] = 1;
        } else {
          std::seed_seq sequence{seed, static_cast<std::uint32_t>(piece)};
          std::mt19937 engine(sequence);
          for (size_t i = 0; i < n; ++i) {
            const auto signs = engine();
            for (size_t v = 0; v < batch.size; ++v)
              start[i * simd::kSparseVectors + v] = (signs >> v & 1U) != 0 ? 1 : -1;
          }
        }
        sum_moments(graph, {start, size}, {start + size, size}, sums);
      },
      [&](size_t, const double* sums) {
        add_scaled({sums, moments.size()}, 1, moments);
      });
  const double total = moments[0];
  for (double& moment : moments) moment /= total;
  if (probes > 0) graph.set_low_moments(moments, context);
  std::array<double, kHeatTimes> trace{};
  for (size_t s = 0; s < kHeatTimes; ++s) {
    const double t = heat_time(s);
    for (size_t j = 0; j < moments.size(); ++j)
      trace.at(s) += (j == 0 ? 1 : 2) * bessel_i(j, t) * moments.at(j);
    trace.at(s) *= std::exp(-t);
  }
  return trace;
}

}  // namespace similis
