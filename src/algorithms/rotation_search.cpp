#include "algorithms/rotation_search.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "support/random.hpp"

namespace similis {
namespace {

/// Uniform among those of one determinant, as a product of reflections.
Matrix random_rotation(size_t side, bool flipped, Random random, const Context& context) {
  Matrix rotation =
      Matrix::of(side, side, context, [](size_t i, size_t j) { return i == j ? 1.0 : 0.0; });
  rotation(0, 0) = flipped ? -1 : 1;
  std::vector<double> normal;
  for (size_t size = 2; size <= side; ++size) {
    normal.resize(size);
    for (double& entry : normal) entry = random.normal();
    normal.back() -= std::sqrt(squared_norm(normal));
    const double factor = -2 / squared_norm(normal);
    if (!std::isfinite(factor)) continue;
    for (size_t i = 0; i < size; ++i) {
      const std::span<double> row = rotation.row(i).first(size);
      add_scaled(normal, factor * dot(normal, row), row);
    }
  }
  return rotation;
}

/// Steps until stops(fall) holds, where `fall` is what the last few steps have gained.
template <class Predicate>
void descend_until(RotationDescent& descent, const Predicate& stops) {
  constexpr size_t kMostSteps = 5000;
  std::array<double, 4> earlier{kInfinity, kInfinity, kInfinity, kInfinity};
  for (size_t step = 0; step < kMostSteps; ++step) {
    double& oldest = earlier.at(step % earlier.size());
    const double fall = std::exchange(oldest, descent.loss()) - descent.loss();
    if (stops(fall) || !descent.step()) return;
  }
}

/// Follows a start until it has nearly settled, has joined the best so far, or cannot catch up.
FoundRotation explore_start(const RotationProblem& problem, Matrix start, const FoundRotation& best,
                            const Context& context) {
  constexpr double kSettled = 1e-7;
  constexpr double kPatience = 10;
  constexpr double kSameBasin = 0.1;  // a squared distance; turning one axis round gives 4
  RotationDescent descent(problem.loss, std::move(start), context);
  const auto has_joined = [&] {
    return descent.loss() >= best.loss &&
           simd::loops().squared_difference(descent.rotation().begin(), best.rotation.begin(), 1, 1,
                                            best.rotation.size()) < kSameBasin;
  };
  descend_until(descent, [&](double fall) {
    return descent.loss() <= problem.negligible || fall <= kSettled * descent.loss() ||
           descent.loss() - best.loss > kPatience * fall || has_joined();
  });
  return {descent.rotation().copy(context), has_joined() ? best.loss : descent.loss()};
}

}  // namespace

FoundRotation search_rotations(const RotationProblem& problem, RandomStarts random,
                               const Context& context) {
  const size_t side = problem.starts.front().rows();
  const double bytes = real(side * side * sizeof(double));
  const Context limited = context.with_scratch(RotationDescent::kMatrices * bytes);
  const size_t guesses = problem.starts.size();
  const size_t count = guesses + random.count;
  FoundRotation best;
  std::vector<double> losses;
  // A start is held against the best of the earlier waves, which no thread's pace can change.
  for (Range wave{0, guesses}; wave.size > 0 && best.loss > problem.negligible;
       wave = {wave.end(), std::min(4 * wave.size, count - wave.end())}) {
    std::vector<FoundRotation> ends(limited.lanes(wave.size, bytes));
    FoundRotation best_of_wave;
    limited.in_order(
        wave.size, ends.size(),
        [&](size_t index, size_t lane, size_t) {
          const size_t k = wave.begin + index;
          Matrix start = k < guesses
                             ? problem.starts[k].copy(context)
                             : random_rotation(side, k % 2 == 1, Random(random.seed, k), context);
          ends[lane] = explore_start(problem, std::move(start), best, context);
          context.advance(1 / real(count));
        },
        [&](size_t, size_t lane) {
          losses.push_back(ends[lane].loss);
          if (ends[lane].loss < best_of_wave.loss) best_of_wave = std::move(ends[lane]);
        });
    if (best_of_wave.loss < best.loss) best = std::move(best_of_wave);
  }
  RotationDescent last(problem.loss, std::move(best.rotation), context);
  descend_until(last, [&](double fall) { return fall <= 16 * kEpsilon * last.loss(); });
  std::ranges::replace(losses, best.loss, last.loss());
  return {last.rotation().copy(context), last.loss(), std::move(losses)};
}

}  // namespace similis
