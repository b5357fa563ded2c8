// Ridge on every split from one SVD of all the rows.
//
// With M the matrix that turns targets into the residuals of the fit to all rows, the fit without
// the rows e leaves exactly (M_ee)⁻¹(MY)_e on them.
#pragma once

#include <optional>

#include "measures/predictivity/statistic.hpp"
#include "representation/components.hpp"
#include "representation/split.hpp"

namespace similis {

class HeldOutRidge {
 public:
  HeldOutRidge(const CachedMatrix& x, const Targets& targets, Origin origin, double lambda,
               const Context& context);

  /// Empty if that would lose digits, so that the split must be refitted. `alone` says that the
  /// prediction is scored without those of other splits, so that its own variation matters.
  [[nodiscard]] std::optional<Prediction> predict(const Split& split, bool alone,
                                                  const Context& context) const;

 private:
  std::shared_ptr<const Components> components_;
  const Targets* targets_;
  // A multiple of M is identity_ · I + constant_ · 11ᵀ + U diag(weights_) Uᵀ.
  double identity_ = 0;
  double constant_ = 0;
  std::vector<double> weights_;
  Matrix residuals_;  ///< that multiple of MY
};

}  // namespace similis
