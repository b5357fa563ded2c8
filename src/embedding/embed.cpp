#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include <similis/embed.hpp>

#include "embedding/scaling.hpp"
#include "linalg/lapack.hpp"
#include "representation/scaled_reader.hpp"

namespace similis {
namespace {

/// How much each pair counts.
struct PairWeights {
  Matrix entries;
  Matrix solver;  ///< n times the inverse of their Laplacian, on centred vectors
};

Matrix laplacian_solver(const Matrix& weights, const Context& context) {
  const double n = real(weights.rows());
  // The constant makes the Laplacian invertible, and changes nothing for centred vectors.
  const double constant =
      weights.rows() == 1 ? 1 : sum_of({weights.begin(), weights.end()}) / (n * n);
  std::optional<Matrix> inverse = invert_positive_definite(
      Matrix::of(weights.rows(), weights.rows(), context, [&](size_t i, size_t j) {
        return (constant + (i == j ? sum_of(weights.row(i)) : -weights(i, j))) / n;
      }));
  if (!inverse)
    refuse("a map needs every item linked to the rest by distances whose weight is above 0");
  return std::move(*inverse);
}

/// Returns the squared error of a map that has a row for each axis, and writes its Guttman
/// transform, whose error is no larger. Each pair is visited once.
double improve_map(const Matrix& distances, const PairWeights* weights, const Matrix& axes,
                   Matrix& next, const Context& context) {
  const size_t n = axes.columns();
  Matrix scratch(axes.rows() + 2, n, context);
  std::ranges::fill(next, 0);
  double error = 0;
  for (size_t i = 1; i < n; ++i) {
    const std::span<double> pulls = scratch.row(axes.rows()).first(i);
    const std::span<double> misses = scratch.row(axes.rows() + 1).first(i);
    const std::span<const double> wanted = distances.row(i);
    std::ranges::fill(pulls, 0);
    for (size_t k = 0; k < axes.rows(); ++k) {
      const std::span<const double> axis = axes.row(k);
      const std::span<double> offsets = scratch.row(k);
      const double own = axis[i];
      for (size_t j = 0; j < i; ++j) {
        offsets[j] = own - axis[j];
        pulls[j] += offsets[j] * offsets[j];
      }
    }
    for (size_t j = 0; j < i; ++j) {
      const double apart = std::sqrt(pulls[j]);
      misses[j] = apart - wanted[j];
      pulls[j] = wanted[j] / (apart + 1e-150);  // points that coincide have no offset to pull along
    }
    for (size_t j = 0; weights != nullptr && j < i; ++j) {
      pulls[j] *= weights->entries(i, j);
      misses[j] *= std::sqrt(weights->entries(i, j));
    }
    error += 2 * squared_norm(misses);
    for (size_t k = 0; k < axes.rows(); ++k) {
      const std::span<double> offsets = scratch.row(k).first(i);
      for (size_t j = 0; j < i; ++j) offsets[j] *= pulls[j];
      next(k, i) += sum_of(offsets) / real(n);
      add_scaled(offsets, -1 / real(n), next.row(k).first(i));
    }
  }
  if (weights != nullptr) next = multiply(next, weights->solver, context);
  return error;
}

/// SMACOF with Nesterov's momentum, which is dropped whenever it overshoots. It takes about the
/// square root of the plain method's steps. Returns the squared error of `axes`.
double refine_map(const Matrix& distances, const PairWeights* weights, Matrix& axes,
                  const Context& context) {
  constexpr size_t kMostSteps = 400;
  Matrix improved = axes.copy(context);
  Matrix earlier = axes.copy(context);
  Matrix next = axes.copy(context);
  double error = improve_map(distances, weights, axes, improved, context);
  for (size_t step = 0, run = 0; step < kMostSteps; ++step) {
    context.checkpoint();
    const double momentum = real(run) / real(run + 3);
    Matrix trial = Matrix::of(axes.rows(), axes.columns(), context, [&](size_t k, size_t i) {
      return improved(k, i) + momentum * (improved(k, i) - earlier(k, i));
    });
    const double trial_error = improve_map(distances, weights, trial, next, context);
    const bool gains = trial_error < error * (1 - 1e-9);
    if (trial_error < error) {
      error = trial_error;
      axes = std::move(trial);
      std::swap(earlier, improved);
      std::swap(improved, next);
    }
    if (!gains && run == 0) break;
    run = gains ? run + 1 : 0;
  }
  return error;
}

/// `start` has the distances of the first map, and `size` is the weighted sum of the squares.
Embedding scale_map(const PairTable& wanted, const PairWeights* weights, const Matrix& start,
                    double size, size_t dimensions, const Context& context) {
  Matrix axes = classical_scaling(start, dimensions, context).transpose(context);
  const double error = refine_map(wanted.entries, weights, axes, context);
  return {upright_map(axes.transpose(context), wanted.scale, context),
          error > 0 ? std::sqrt(error / size) : 0};
}

/// The distances, with the shortest path through the others in place of each that has no weight.
Matrix bridge_gaps(const Matrix& distances, const Matrix& weights, const Context& context) {
  const size_t n = distances.rows();
  const auto is_gap = [&](size_t i, size_t j) { return i != j && weights(i, j) == 0; };
  Matrix paths = Matrix::of(n, n, context, [&](size_t i, size_t j) {
    return is_gap(i, j) ? kInfinity : distances(i, j);
  });
  if (std::ranges::max(paths) < kInfinity) return paths;
  shorten_paths(paths, context);
  return Matrix::of(n, n, context, [&](size_t i, size_t j) {
    return is_gap(i, j) ? paths(i, j) : distances(i, j);
  });
}

}  // namespace

Embedding embed(const MatrixView& distances, size_t dimensions, const Options& options) {
  check_map_shape(distances, dimensions);
  Call call(options);
  const Context context(call);
  const PairTable wanted = read_pair_table(distances, "distances", context);
  Embedding found =
      scale_map(wanted, nullptr, wanted.entries, squared_norm(wanted.entries), dimensions, context);
  call.finish();
  return found;
}

Embedding embed_weighted(const MatrixView& distances, const MatrixView& weights, size_t dimensions,
                         const Options& options) {
  check_map_shape(distances, dimensions);
  const size_t n = distances.rows;
  if (weights.rows != n || weights.columns != n)
    refuse("a map of ", n, " points needs ", n, " × ", n, " weights, not ", weights.rows, " × ",
           weights.columns);
  Call call(options);
  const Context context(call);
  Matrix shares = read_pair_table(weights, "weights", context).entries;
  Matrix given = read_matrix(*borrow_matrix(distances), context);
  for (size_t i = 0; i < n; ++i) {
    for (size_t j = 0; j < n; ++j) given(i, j) = shares(i, j) > 0 ? given(i, j) : 0;
  }
  const PairTable wanted = as_pair_table(std::move(given), "distances", context);
  double size = 0;
  for (size_t i = 0; i < n; ++i) {
    for (size_t j = 0; j < n; ++j)
      size += shares(i, j) * wanted.entries(i, j) * wanted.entries(i, j);
  }
  Matrix solver = laplacian_solver(shares, context);
  const PairWeights pairs{std::move(shares), std::move(solver)};
  Embedding found = scale_map(wanted, &pairs, bridge_gaps(wanted.entries, pairs.entries, context),
                              size, dimensions, context);
  call.finish();
  return found;
}

}  // namespace similis
