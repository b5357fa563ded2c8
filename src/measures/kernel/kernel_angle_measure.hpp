// The base of the families that are a function of one KernelAngle.
#pragma once

#include "kernels/kernel_angle_work.hpp"
#include "kernels/kernel_matrix.hpp"
#include "measures/family.hpp"

namespace similis {

class KernelAngleMeasure : public Measure {
 public:
  KernelAngleMeasure(const KernelAngleRequest& request, Sensitivity sensitivity)
      : request_(request), sensitivity_(sensitivity) {}

  [[nodiscard]] RowWeight row_weight() const override {
    if (request_.kernel.is_radial()) return RowWeight::bounded;
    // Without the diagonal, a row's size does not meet itself.
    return request_.kernel.is_linear() && request_.estimator != Estimator::song
               ? RowWeight::kernel
               : RowWeight::variance;
  }

  [[nodiscard]] Needs needs() const override {
    if (!request_.kernel.is_linear()) return Needs::kernel;
    return request_.batch > 0 ? Needs::rows : products_from(request_.kernel.product().origin);
  }

  [[nodiscard]] bool accepts(Kind kind) const override { return request_.kernel.accepts(kind); }

  void plan(SharedWork& shared) const override {
    shared.join<KernelAngleWork>().want(request_, sensitivity_);
  }

  [[nodiscard]] Cost cost(const PairShape& shape) const override {
    GridShape grid = shape.call.grid;
    GridShape pair = shape.alone;
    if (request_.batch > 0) grid.rows = pair.rows = std::min(shape.n, real(request_.batch));
    const double batches = shape.n / std::max(pair.rows, 1.0);
    const SharedWork* shared = shape.call.shared;
    const std::vector<Kernel> all = shared == nullptr
                                        ? std::vector<Kernel>()
                                        : shared->get<KernelAngleWork>().kernels(request_.batch);
    const Cost tiles = shape.tiles(request_.batch > 0 ? 0 : 2 * sizeof(double));
    if (prefers_features(grid, request_.kernel, all, shape.call.context))
      return {shape.columns(0).route, tiles.bytes, batches * feature_cost(pair)};
    return {tiles.route, tiles.bytes, batches * tile_cost(pair, 1, true)};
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

/// A name with the linear kernel computes the goal's kernel, if it is given that kernel's root.
inline std::vector<InputChange> kernel_changes(const ParsedName& name, const ParsedName& goal) {
  if (name.sets("batch") || name.sets(Token::Role::sizes) || !goal.sets(Token::Role::kernel))
    return {};
  const Kernel kernel = Kernel::read(goal);
  if (kernel.type == Kernel::Type::max) return {};  // it can have negative eigenvalues
  const std::string& family = name.form().word;
  return {{"give it the square root of each input's centred kernel matrix",
           {family + "-kernel=linear",
            concat(family, "-kernel=(", goal.inner("kernel").canonical(), ")")},
           [kernel](const CachedMatrix& input, const Context& context) {
             return kernel_root(input, kernel, context);
           }}};
}

/// Whether the product of two centred kernel matrices is sure not to be negative.
inline bool is_nonnegative(const KernelAngleRequest& request) {
  return request.estimator == Estimator::gretton && request.kernel.type != Kernel::Type::max;
}

}  // namespace similis
