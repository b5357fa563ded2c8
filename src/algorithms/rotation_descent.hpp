// The way from one orthogonal matrix Q down to a local minimum of a loss.
//
// Each loss here has a step Q ← polar(S) that never raises it, and −2S is its gradient along the
// orthogonal matrices. That step is large at first and may change the determinant, but near a
// minimum it crawls. L-BFGS then takes over, and scales its steps as that one would.
#pragma once

#include <deque>
#include <functional>

#include "linalg/polar.hpp"

namespace similis {

struct LossAndPull {
  double loss;  ///< at least 0
  Matrix pull;  ///< S
};

/// Several threads call it at once.
using RotationLoss = std::function<LossAndPull(const Matrix& rotation, const Context& context)>;

class RotationDescent {
 public:
  /// About how many matrices of Q's size it holds.
  static constexpr size_t kMatrices = 32;

  RotationDescent(const RotationLoss& loss, Matrix start, const Context& context);

  [[nodiscard]] const Matrix& rotation() const { return rotation_; }
  [[nodiscard]] double loss() const { return here_.loss; }

  /// False, with nothing changed, if no step lowers the loss.
  bool step();

 private:
  /// A step and the change of the gradient along it, as skew matrices Ω that turn Q into Q(I + Ω).
  struct Secant {
    Matrix step;
    Matrix change;
    double curvature;
  };

  bool polar_step();
  bool quasi_newton_step();
  bool move_to(Matrix rotation, double highest_loss);
  [[nodiscard]] Matrix direction() const;
  [[nodiscard]] Matrix turned(const Matrix& skew, double length);

  const RotationLoss& loss_;
  const Context& context_;
  PolarIteration polar_;
  Matrix rotation_;
  LossAndPull here_;
  Matrix gradient_;
  std::deque<Secant> secants_;  ///< the latest first
  double last_polar_gain_ = kInfinity;
  bool crawls_ = false;
  double first_length_ = 1;
};

}  // namespace similis
