// t-SNE (van der Maaten and Hinton, 2008), with a learning rate in proportion to n.
#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include <similis/embed.hpp>

#include "embedding/scaling.hpp"
#include "support/random.hpp"
#include "support/text.hpp"

namespace similis {
namespace {

/// Writes the chance that `own` picks each other item, under the Gaussian of this perplexity.
void pick_chances(std::span<const double> distances, size_t own, double perplexity,
                  std::span<double> chances) {
  const size_t n = distances.size();
  double nearest = kInfinity;
  for (size_t j = 0; j < n; ++j) nearest = j == own ? nearest : std::min(nearest, distances[j]);
  double low = -10;  // these bound the logarithm of the precision, as distances are below 1
  double high = 90;
  for (int step = 0; step < 40; ++step) {
    const double middle = (low + high) / 2;
    const double precision = std::exp(middle);
    double energy = 0;
    for (size_t j = 0; j < n; ++j) {
      const double exponent = precision * (distances[j] - nearest) * (distances[j] + nearest);
      chances[j] = j == own ? 0 : std::exp(-exponent);
      energy += exponent * chances[j];
    }
    const double total = sum_of(chances);
    for (double& chance : chances) chance /= total;
    (std::log(total) + energy / total > std::log(perplexity) ? low : high) = middle;
  }
}

Matrix pair_affinities(const Matrix& distances, double perplexity, const Context& context) {
  const size_t n = distances.rows();
  Matrix chances(n, n, context);
  context.for_each(n, [&](size_t i, size_t /*slot*/) {
    pick_chances(distances.row(i), i, perplexity, chances.row(i));
  });
  return Matrix::of(n, n, context, [&](size_t i, size_t j) {
    return (chances(i, j) + chances(j, i)) / real(2 * n);
  });
}

/// A quarter of the gradient of the divergence, with the affinities multiplied by `exaggeration`.
Matrix divergence_slope(const Matrix& affinities, double exaggeration, const Matrix& points,
                        const Context& context) {
  const size_t n = points.rows();
  Matrix pulls(n, 2, context);
  Matrix pushes(n, 2, context);
  double total = 0;
  for (size_t i = 0; i < n; ++i) {
    for (size_t j = 0; j < i; ++j) {
      const std::array offset{points(i, 0) - points(j, 0), points(i, 1) - points(j, 1)};
      const double nearness = 1 / (1 + offset[0] * offset[0] + offset[1] * offset[1]);
      total += 2 * nearness;
      for (size_t k = 0; k < 2; ++k) {
        const double force = nearness * offset.at(k);
        pulls(i, k) += affinities(i, j) * force;
        pulls(j, k) -= affinities(i, j) * force;
        pushes(i, k) += nearness * force;
        pushes(j, k) -= nearness * force;
      }
    }
  }
  return Matrix::of(n, 2, context, [&](size_t i, size_t k) {
    return exaggeration * pulls(i, k) - pushes(i, k) / total;
  });
}

/// Gradient descent with momentum. A coordinate's gain grows while it keeps its direction.
void descend_divergence(const Matrix& affinities, double exaggeration, int steps, Matrix& points,
                        const Context& context) {
  const size_t n = points.rows();
  Matrix velocity(n, 2, context);
  Matrix gains = Matrix::of(n, 2, context, [](size_t, size_t) { return 1.0; });
  for (int step = 0; step < steps; ++step) {
    context.checkpoint();
    const Matrix slope = divergence_slope(affinities, exaggeration, points, context);
    for (size_t i = 0; i < n; ++i) {
      for (size_t k = 0; k < 2; ++k) {
        double& gain = gains(i, k);
        gain = slope(i, k) * velocity(i, k) < 0 ? gain + 0.2 : std::max(0.8 * gain, 0.01);
        velocity(i, k) = 0.8 * velocity(i, k) - gain * real(n) / exaggeration * slope(i, k);
        points(i, k) += velocity(i, k);
      }
    }
  }
}

/// The jitter parts points that coincide.
void shrink_to_speck(Matrix& points) {
  const double spread = std::sqrt(squared_norm(points) / real(points.rows()));
  Random random(0);
  for (double& entry : points)
    entry = (spread > 0 ? 1e-4 * entry / spread : 0) + 1e-7 * random.normal();
}

void centre_points(Matrix& points) {
  for (size_t k = 0; k < points.columns(); ++k) {
    double sum = 0;
    for (size_t i = 0; i < points.rows(); ++i) sum += points(i, k);
    for (size_t i = 0; i < points.rows(); ++i) points(i, k) -= sum / real(points.rows());
  }
}

}  // namespace

Table tsne(const MatrixView& distances, double perplexity, const Options& options) {
  check_map_shape(distances, 2);
  const size_t n = distances.rows;
  if (n < 3) refuse("t-SNE needs at least 3 items, not ", n);
  if (!(perplexity >= 1)) refuse("t-SNE needs a perplexity of at least 1, not ", perplexity);
  Call call(options);
  const Context context(call);
  const Matrix table = read_pair_table(distances, "distances", context).entries;
  const Matrix affinities =
      pair_affinities(table, std::min(perplexity, std::max(real(n - 1) / 3, 1.0)), context);
  Matrix points = classical_scaling(table, 2, context);
  shrink_to_speck(points);
  // Exaggeration forms the groups first. Among few items it would only pull all into one point.
  descend_divergence(affinities, std::clamp(real(n) / (4 * perplexity), 1.0, 12.0), 250, points,
                     context);
  descend_divergence(affinities, 1, 750, points, context);
  centre_points(points);
  Table map = upright_map(points, 1, context);
  call.finish();
  return map;
}

}  // namespace similis
