#include "measures/predictivity/moment_ridge.hpp"

#include <cmath>

#include "linalg/lapack.hpp"
#include "measures/predictivity/leave_one_out.hpp"
#include "representation/live_columns.hpp"
#include "representation/precision.hpp"

namespace similis {
namespace {

// Everything about this many targets stays in the cache.
constexpr size_t kRidgeStrip = 192;

template <class T>
class MomentRidge {
 public:
  MomentRidge(std::shared_ptr<const RidgeMaps> maps, bool scores_errors, const Context& context)
      : maps_(std::move(maps)),
        design_(maps_->moments, kRidgeStrip, context),
        scores_errors_(scores_errors) {
    for (const RidgeMaps::Map& map : maps_->maps)
      packed_.emplace_back(map.matrix.view().transposed(), context);
  }

  static Strips strips(std::shared_ptr<const RidgeMaps> maps, bool scores_errors,
                       const Context& outer) {
    const auto ridge = std::make_shared<MomentRidge>(std::move(maps), scores_errors, outer);
    return {kRidgeStrip, [ridge](const Targets& targets, const Context& strip) -> Predictor {
              const auto cross =
                  std::make_shared<CrossMoments<T>>(ridge->design_, targets.all_rows(strip), strip);
              return [ridge, cross](size_t split, const Context& context) {
                return ridge->predict(*cross, split, context);
              };
            }};
  }

 private:
  using Training = typename CrossMoments<T>::Training;

  [[nodiscard]] Prediction predict(const CrossMoments<T>& cross, size_t split,
                                   const Context& context) const {
    Training training = cross.training(split, context);
    Matrix predicted =
        packed_[split].cross(PackedMatrix<T>(training.product.view(), context), context);
    const std::vector<size_t> doubtful = find_doubtful(cross, training, split, predicted);
    if (!doubtful.empty()) {
      const Matrix exact = multiply(maps_->maps[split].matrix,
                                    cross.exact_product(split, doubtful, context), context);
      for (size_t i = 0; i < exact.rows(); ++i) {
        for (size_t j = 0; j < doubtful.size(); ++j) predicted(i, doubtful[j]) = exact(i, j);
      }
    }
    return {std::move(predicted), std::move(training.offsets)};
  }

  /// An entry of AᵀB is off by a rounding of itself, and of the partial sums that it has by chance.
  /// Each such error reaches the prediction through a column of the map.
  [[nodiscard]] std::vector<size_t> find_doubtful(const CrossMoments<T>& cross,
                                                  const Training& training, size_t split,
                                                  const Matrix& predicted) const {
    constexpr bool kSingle = std::is_same_v<T, float>;
    constexpr double kLeeway = kSingle ? kSingleTolerance / (2 * kSingleRounding) : 1e6;
    constexpr double kLeastShare = kSingle ? 1e-30 : 0;  // far above underflow
    const RidgeMaps::Map& map = maps_->maps[split];
    const std::vector<double>& squares = cross.squares();
    std::vector<double> errors(squares.size());
    add_scaled(squares, map.gain * map.gain / real(maps_->moments->rows.rows()), errors);
    for (size_t i = 0; i < map.squares.size(); ++i) {
      const std::span<const double> row = training.product.row(i);
      const double weight = map.squares[i];
      for (size_t j = 0; j < row.size(); ++j) errors[j] += weight * row[j] * row[j];
    }
    const ColumnMoments own(predicted);
    const double least = kLeastShare * std::ranges::max(squares);
    std::vector<size_t> doubtful;
    for (size_t j = 0; j < squares.size(); ++j) {
      if (squares[j] == 0) continue;
      const double error = std::sqrt(errors[j]) / kLeeway;
      const double residual = std::sqrt(own.squares[j]) + std::sqrt(training.test.squares[j]);
      const bool holds = squares[j] > least && error < std::sqrt(own.spread(j)) &&
                         (!scores_errors_ || 2 * error * residual < training.test.spread(j));
      if (!holds) doubtful.push_back(j);
    }
    return doubtful;
  }

  std::shared_ptr<const RidgeMaps> maps_;
  PackedSplits<T> design_;
  std::vector<PackedMatrix<T>> packed_;  ///< the maps, transposed
  bool scores_errors_;
};

}  // namespace

std::shared_ptr<const RidgeMaps> MapRidge::of(const CachedMatrix& input,
                                              const Context& context) const {
  if (!TakeSplitMoments::suits(input, moments.splits, context)) return nullptr;
  auto found = input.get(*this, context);
  return found->maps.empty() ? nullptr : found;
}

RidgeMaps MapRidge::compute(const CachedMatrix& input, const Context& context) const {
  constexpr double kMostMagnification = 1e7;
  auto x = moments.of(input, context);
  if (!x) return {};
  const double penalty =
      scaled_penalty(lambda, ScaledReader(input, moments.origin, context).scale());
  const double floor = surely_real_square(input, moments.origin, context);
  std::vector<double> sizes = x->lengths;
  for (double& size : sizes) size = std::sqrt(size * size + penalty);
  std::vector<RidgeMaps::Map> maps(x->splits.size());
  std::atomic<bool> failed = false;
  context.for_each(maps.size(), [&](size_t k, size_t) {
    if (failed) return;
    Matrix gram = x->training[k].gram.copy(context);
    for (size_t j = 0; j < gram.rows(); ++j) gram(j, j) += penalty;
    const auto factor = CholeskyFactor::of(std::move(gram), sizes, floor);
    if (!factor || factor->magnification > kMostMagnification) {
      failed = true;
      return;
    }
    Matrix map = x->test_rows(k, context);
    divide_by_factorised(map, factor->triangle, context);
    std::vector<double> squares = ColumnMoments(map).squares;
    double gain = 0;
    for (size_t j = 0; j < squares.size(); ++j) gain += squares[j] * x->lengths[j] * x->lengths[j];
    maps[k] = {std::move(map), std::move(squares), std::sqrt(gain)};
  });
  if (failed) return {};
  context.advance(1);
  return {std::move(maps), std::move(x)};
}

Strips ridge_strips(std::shared_ptr<const RidgeMaps> maps, bool single, bool scores_errors,
                    const Context& context) {
  // Beyond this, most targets would have to be computed again.
  constexpr double kMostGainInSingle = 100;
  const auto is_mild = [](const RidgeMaps::Map& map) { return map.gain < kMostGainInSingle; };
  const auto strips = single && std::ranges::all_of(maps->maps, is_mild)
                          ? MomentRidge<float>::strips
                          : MomentRidge<double>::strips;
  return strips(std::move(maps), scores_errors, context);
}

}  // namespace similis
