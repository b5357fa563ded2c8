// The effective number of shared dimensions.
#include "measures/kernel/aligned_measure.hpp"

namespace similis {
namespace {

class Ensd final : public AlignedMeasure {
 public:
  explicit Ensd(const ParsedName& /*settings*/)
      : AlignedMeasure({.kernel = {}, .divisor = Divisor::one}, kSmallValue) {}

  [[nodiscard]] Score score(const Cell& cell, const Context& /*context*/) const override {
    const KernelAngle& aligned = alignment(cell);
    require_direction(aligned, Estimator::gretton, cell.x, cell.y);
    const auto root_of_ratio = [](const KernelAngle::Side& side) {
      return std::exp(side.log_trace - side.log_norm);
    };
    return {aligned.cosine.value * root_of_ratio(aligned.x) * root_of_ratio(aligned.y)};
  }
};

}  // namespace

Family ensd_family() {
  return {{.form = {"ensd", "Effective number of shared dimensions"},
           .formula = "tr A · tr B · ⟨A, B⟩ / (‖A‖² ‖B‖²), with A = HXXᵀH and B = HYYᵀH",
           .notes =
               "This is linear CKA times the geometric mean of the two participation ratios, so an "
               "input against itself gives its own ratio. Undefined if all rows of an input are "
               "equal. It costs what linear cka does.",
           .source = "Giaffar, Rullán Buxó and Aoi (2023)",
           .examples = {"ensd"},
           .traits =
               [](const ParsedName&) {
                 return Traits{.low = 0, .invariances = kRigidMotions | kScale};
               }},
          construct<Ensd>};
}

}  // namespace similis
