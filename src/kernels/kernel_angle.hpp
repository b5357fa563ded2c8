// The angle between two centred kernel matrices, and their sizes. Every measure built on HSIC is a
// function of these.
#pragma once

#include <optional>

#include "kernels/estimator.hpp"
#include "representation/grid.hpp"
#include "support/cosine.hpp"

namespace similis {

/// Sizes are logarithms, because those of real inputs span more than the range of float64.
struct KernelAngle {
  struct Side {
    double log_norm = -kInfinity;   ///< of A, over the root of the divisor; −∞ if A is 0
    double log_trace = -kInfinity;  ///< of HKH, whatever the estimator
  };

  [[nodiscard]] bool has_direction() const {
    return x.log_norm > -kInfinity && y.log_norm > -kInfinity;
  }
  [[nodiscard]] double hsic() const { return cosine.value * std::exp(x.log_norm + y.log_norm); }

  Side x;
  Side y;
  Cosine cosine;
  std::optional<Undefined> undefined;
  /// Whether rounding may have moved the cosine by more than 1e-5.
  bool rough = false;
};

struct KernelAngleRequest {
  Kernel kernel;
  Estimator estimator = Estimator::gretton;
  Divisor divisor = Divisor::estimator;
  size_t batch = 0;  ///< rows; 0 for all at once
  bool operator==(const KernelAngleRequest&) const = default;
};

struct Demand {
  KernelAngleRequest request;
  unsigned sensitivities;  ///< 0 if any accuracy will do, so that it causes no pass
};

/// Whether products may run in float32.
bool is_single_precision(const Grid& grid, const Context& context);

/// For each demand, the angle of each pair, over all rows at once.
///
/// Single-precision inputs get one pass in float32. The pairs that it leaves in doubt get one in
/// float64, and those that still cancel get direct sums.
std::vector<std::vector<KernelAngle>> kernel_angles(const Grid& grid,
                                                    const std::vector<Demand>& demands,
                                                    const Context& context);

}  // namespace similis
