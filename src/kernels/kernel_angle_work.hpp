// The angles that a call's measures ask for, computed together, by minibatches where asked.
#pragma once

#include "kernels/kernel_angle.hpp"

namespace similis {

Token batch_token();

class KernelAngleWork {
 public:
  void want(const KernelAngleRequest& request, unsigned sensitivities);

  /// The kernels that are wanted with this size of batch, and so are computed together.
  [[nodiscard]] std::vector<Kernel> kernels(size_t batch) const;

  void run(const Grid& grid, const Context& context);

  /// With batches, HSIC and both self terms are means over them. Throws Undefined.
  [[nodiscard]] const KernelAngle& get(const KernelAngleRequest& request, size_t pair) const;

  /// As `get`, but null if it is undefined, has no direction or is rough.
  [[nodiscard]] const KernelAngle* find(const KernelAngleRequest& request, size_t pair) const;

 private:
  /// For inputs to which `prep=transpose` has given different row counts.
  void run_each_size(const Grid& grid, const Context& context);
  [[nodiscard]] size_t position(const KernelAngleRequest& request) const;

  size_t rows_ = 0;
  std::vector<Demand> demands_;
  std::vector<std::vector<KernelAngle>> results_;  ///< empty for a demand that has too few rows
};

/// Throws Undefined, blaming the input, unless both centred kernel matrices have a direction.
void require_direction(const KernelAngle& angle, Estimator estimator, const CachedMatrix& x,
                       const CachedMatrix& y);

}  // namespace similis
