#include "algorithms/rotation_descent.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

namespace similis {
namespace {

constexpr size_t kSecantsKept = 12;

Matrix skew_gradient(const Matrix& rotation, const Matrix& pull, const Context& context) {
  const Matrix product = multiply(transposed(rotation), pull, context);
  return Matrix::of(product.rows(), product.rows(), context,
                    [&](size_t i, size_t j) { return product(j, i) - product(i, j); });
}

/// A guess at the inverse curvature in each plane: what the step to polar(S) assumes, were SᵀS
/// diagonal.
Matrix plane_scales(const Matrix& pull, const Context& context) {
  std::vector<double> lengths(pull.columns());
  for (size_t i = 0; i < pull.rows(); ++i) {
    for (size_t j = 0; j < lengths.size(); ++j) lengths[j] += pull(i, j) * pull(i, j);
  }
  for (double& length : lengths) length = std::sqrt(length);
  // A multiple of Q in S only holds the polar step back, and curves nothing.
  const double shared = 0.9 * std::ranges::min(lengths);
  for (double& length : lengths) length -= shared;
  const double floor = 1e-14 * std::ranges::max(lengths);
  return Matrix::of(lengths.size(), lengths.size(), context,
                    [&](size_t i, size_t j) { return 1 / (lengths[i] + lengths[j] + floor); });
}

}  // namespace

RotationDescent::RotationDescent(const RotationLoss& loss, Matrix start, const Context& context)
    : loss_(loss),
      context_(context),
      polar_(start.size(), context),
      rotation_(std::move(start)),
      here_(loss(rotation_, context)),
      gradient_(skew_gradient(rotation_, here_.pull, context)) {}

bool RotationDescent::step() {
  context_.checkpoint();
  return crawls_ ? quasi_newton_step() || polar_step() : polar_step() || quasi_newton_step();
}

bool RotationDescent::move_to(Matrix rotation, double highest_loss) {
  LossAndPull there = loss_(rotation, context_);
  if (!(there.loss < highest_loss)) return false;
  rotation_ = std::move(rotation);
  here_ = std::move(there);
  gradient_ = skew_gradient(rotation_, here_.pull, context_);
  return true;
}

bool RotationDescent::polar_step() {
  const double before = loss();
  if (!move_to(polar_factor(here_.pull, context_), before)) return false;
  const double gain = before - loss();
  crawls_ = crawls_ || gain > last_polar_gain_ / 4;
  last_polar_gain_ = gain;
  secants_.clear();
  return true;
}

/// The two loops of L-BFGS.
Matrix RotationDescent::direction() const {
  Matrix way(gradient_.rows(), gradient_.columns(), context_);
  add_scaled(gradient_, -1, way);
  std::array<double, kSecantsKept> shares{};
  for (size_t k = 0; k < secants_.size(); ++k) {
    shares.at(k) = dot(secants_[k].step, way) / secants_[k].curvature;
    add_scaled(secants_[k].change, -shares.at(k), way);
  }
  const Matrix scales = plane_scales(here_.pull, context_);
  double factor = 1;
  if (!secants_.empty()) {
    const double* change = secants_.front().change.begin();
    double expected = 0;
    for (size_t k = 0; k < way.size(); ++k) expected += change[k] * change[k] * scales.begin()[k];
    factor = secants_.front().curvature / expected;
  }
  for (size_t k = 0; k < way.size(); ++k) way.begin()[k] *= factor * scales.begin()[k];
  for (size_t k = secants_.size(); k-- > 0;) {
    const Secant& secant = secants_[k];
    add_scaled(secant.step, shares.at(k) - dot(secant.change, way) / secant.curvature, way);
  }
  return way;
}

Matrix RotationDescent::turned(const Matrix& skew, double length) {
  Matrix moved = rotation_.copy(context_);
  add_product(rotation_, skew, moved.begin(), context_, length);
  polar_.apply(moved.begin(), moved.rows(), moved.columns(), 1);
  return moved;
}

bool RotationDescent::quasi_newton_step() {
  constexpr double kLongestTurn = 2;
  Matrix way = direction();
  const double slope = dot(gradient_, way);
  const Matrix old_gradient = gradient_.copy(context_);
  double length = std::min(first_length_, kLongestTurn / std::sqrt(squared_norm(way)));
  for (size_t attempt = 0;; ++attempt, length /= 4) {
    if (attempt == 8 || !(-slope * length > 4 * kEpsilon * loss())) return false;
    if (move_to(turned(way, length), loss() + 1e-4 * slope * length)) break;
  }
  for (double& entry : way) entry *= length;
  Matrix change = gradient_.copy(context_);
  add_scaled(old_gradient, -1, change);
  // Where the loss curves downwards, a secant says nothing but that the step was too short.
  const double curvature = dot(way, change);
  first_length_ = curvature > 0 ? 1 : 3 * length;
  if (!(curvature > 0)) return true;
  if (secants_.size() == kSecantsKept) secants_.pop_back();
  secants_.push_front({std::move(way), std::move(change), curvature});
  return true;
}

}  // namespace similis
