#include "measures/predictivity/power_iteration.hpp"

#include <cmath>

#include "linalg/lapack.hpp"

namespace similis {
namespace {

/// Returns the length that it had.
double scale_to_unit_length(std::span<double> vector) {
  const double length = std::sqrt(squared_norm(vector));
  const double factor = 1 / length;
  for (double& entry : vector) entry *= factor;
  return length;
}

}  // namespace

bool PowerIteration::reduction_pays() const {
  constexpr double kUsualSteps = 20;
  const double targets = real(cross_.rows());
  const double size = real(cross_.columns());
  const double runs_left = real(most_ - runs_);
  // In plain steps: CCᵀ, its reduction, and the changes of basis.
  const double cost = size / 10 + (size * size / 6 + 4 * runs_left * size) / targets;
  return targets > 4 * real(most_) &&
         runs_left * (kUsualSteps + real(steps_)) / real(1 + runs_) > cost;
}

void PowerIteration::step(std::span<const double> in, std::span<double> out) const {
  if (!reduced_) {
    std::ranges::fill(out, 0);
    simd::loops().add_projections(cross_.begin(), {cross_.rows(), out.size(), out.size()},
                                  in.data(), out.data());
    return;
  }
  const auto& deflations = reduced_->deflations;
  std::vector<double> moved(in.begin(), in.end());
  for (size_t k = deflations.size(); k-- > 0;)
    add_scaled(deflations[k].weight, -dot(deflations[k].loading, moved), moved);
  reduced_->matrix.multiply(moved, out);
  for (const auto& [loading, weight] : deflations) add_scaled(loading, -dot(weight, out), out);
}

double PowerIteration::iterate(std::vector<double>& weight, const Context& context) {
  constexpr int kMostSteps = 499;
  scale_to_unit_length(weight);
  std::vector<double> next(weight.size());
  double least = kInfinity;
  for (int count = 0; count < kMostSteps; ++count) {
    context.checkpoint();
    ++steps_;
    step(weight, next);
    least = std::min(least, scale_to_unit_length(next));
    std::swap(weight, next);
    if (simd::loops().squared_difference(weight.data(), next.data(), 1, 1, next.size()) <
        tolerance_)
      break;
  }
  return least;
}

std::vector<double> PowerIteration::run(std::span<const double> weight, const Context& context) {
  constexpr double kLeastShare = 1e-7;  // of what CCᵀ was, whose rounding stays
  if (!reduced_ && reduction_pays()) {
    const Matrix gram = multiply_by_own_transpose(transposed(cross_), context);
    reduced_ = Reduced{Tridiagonal(gram, context), trace_of(gram)};
  }
  ++runs_;
  std::vector<double> result(weight.begin(), weight.end());
  if (reduced_) {
    reduced_->matrix.enter(result);
    if (iterate(result, context) > kLeastShare * reduced_->trace) {
      reduced_->matrix.leave(result);
      return result;
    }
    reduced_.reset();
    std::ranges::copy(weight, result.begin());
  }
  iterate(result, context);
  return result;
}

std::vector<double> PowerIteration::deflate(std::span<const double> loading,
                                            std::span<const double> weight) {
  std::vector<double> covariances(cross_.rows());
  for (size_t j = 0; j < cross_.rows(); ++j) {
    covariances[j] = dot(cross_.row(j), weight);
    add_scaled(loading, -covariances[j], cross_.row(j));
  }
  if (reduced_) {
    Reduced::Deflation& last = reduced_->deflations.emplace_back(
        Reduced::Deflation{{loading.begin(), loading.end()}, {weight.begin(), weight.end()}});
    reduced_->matrix.enter(last.loading);
    reduced_->matrix.enter(last.weight);
  }
  return covariances;
}

}  // namespace similis
