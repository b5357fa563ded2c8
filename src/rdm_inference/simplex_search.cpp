#include "rdm_inference/simplex_search.hpp"

#include <cmath>

#include "linalg/matrix.hpp"

namespace similis::rdm {
namespace {

bool has_collapsed(const std::vector<Vertex>& simplex, double width) {
  const Vertex& best = simplex.front();
  return std::ranges::all_of(simplex, [&](const Vertex& vertex) {
    return std::ranges::equal(vertex.point, best.point,
                              [&](double a, double b) { return std::abs(a - b) <= width; });
  });
}

Vertex climb_once(const Landscape& landscape, const Vertex& start, double step, double tolerance,
                  const Context& context) {
  const size_t size = start.point.size();
  // Gao and Han's (2012) factors, which keep the simplex from flattening in many dimensions.
  const double share = 1 / real(std::max<size_t>(size, 2));
  const double expansion = 1 + 2 * share;
  const double contraction = 0.75 - share / 2;
  const auto along = [&](std::vector<double> from, const std::vector<double>& to, double factor) {
    for (size_t k = 0; k < size; ++k) from[k] += factor * (to[k] - from[k]);
    const double value = landscape(from);
    return Vertex{std::move(from), value};
  };
  std::vector<Vertex> simplex(size + 1, start);
  for (size_t k = 0; k < size; ++k) {
    simplex[k + 1].point[k] += step;
    simplex[k + 1].value = landscape(simplex[k + 1].point);
  }
  for (size_t round = 0;; ++round) {
    context.checkpoint();
    std::ranges::stable_sort(simplex, std::greater(), &Vertex::value);
    if (round == 200 * size || has_collapsed(simplex, tolerance * step)) return simplex.front();
    std::vector<double> centre(size);
    for (size_t k = 0; k < size; ++k) add_scaled(simplex[k].point, 1 / real(size), centre);
    Vertex& worst = simplex.back();
    Vertex trial = along(centre, worst.point, -1);
    if (trial.value > simplex.front().value) {
      worst = std::ranges::max(trial, along(centre, trial.point, expansion), {}, &Vertex::value);
    } else if (trial.value > simplex[size - 1].value) {
      worst = std::move(trial);
    } else {
      const Vertex& better = trial.value > worst.value ? trial : worst;
      Vertex inner = along(centre, better.point, contraction);
      if (inner.value > better.value) {
        worst = std::move(inner);
      } else {
        for (size_t k = 1; k <= size; ++k)
          simplex[k] = along(simplex.front().point, simplex[k].point, 1 - share);
      }
    }
  }
}

}  // namespace

Vertex climb(const Landscape& landscape, std::vector<double> start, double step, double tolerance,
             const Context& context) {
  constexpr size_t kMostRestarts = 4;
  const double first = landscape(start);
  Vertex best{std::move(start), first};
  for (size_t run = 0; run < kMostRestarts; ++run) {
    const double before = best.value;
    best = climb_once(landscape, best, step, tolerance, context);
    if (!(best.value - before > tolerance * tolerance * std::abs(best.value))) break;
  }
  return best;
}

}  // namespace similis::rdm
