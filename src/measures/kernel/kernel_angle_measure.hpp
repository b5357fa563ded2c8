// The base of the families that are a function of one KernelAngle.
#pragma once

#include "kernels/kernel_angle_work.hpp"
#include "measures/family.hpp"

namespace similis {

class KernelAngleMeasure : public Measure {
 public:
  KernelAngleMeasure(const KernelAngleRequest& request, Sensitivity sensitivity)
      : request_(request), sensitivity_(sensitivity) {}

  [[nodiscard]] bool accepts(Kind kind) const override { return request_.kernel.accepts(kind); }

  void plan(SharedWork& shared) const override {
    shared.join<KernelAngleWork>().want(request_, sensitivity_);
  }

  [[nodiscard]] Cost cost(const PairShape& shape) const override {
    const Cost tiles = shape.tiles(2 * sizeof(double));
    if (request_.batch > 0)
      return {tiles.route, 0, tiles.operations * std::min(1.0, real(request_.batch) / shape.n)};
    const double by_columns = shape.n * (shape.p + shape.q) * (shape.p + shape.q) / 2;
    return request_.kernel.is_linear() && by_columns < tiles.operations
               ? Cost{shape.columns(0).route, tiles.bytes, by_columns}
               : tiles;
  }

 protected:
  [[nodiscard]] const KernelAngleRequest& request() const { return request_; }

  [[nodiscard]] const KernelAngle& kernel_angle(const Cell& cell) const {
    return cell.shared.get<KernelAngleWork>().get(request_, cell.pair);
  }

 private:
  KernelAngleRequest request_;
  Sensitivity sensitivity_;
};

/// Whether the product of two centred kernel matrices is sure not to be negative.
inline bool is_nonnegative(const KernelAngleRequest& request) {
  return request.estimator == Estimator::gretton && request.kernel.type != Kernel::Type::max;
}

}  // namespace similis
