// The effective number of shared dimensions.
#include "measures/kernel/kernel_angle_measure.hpp"

namespace similis {
namespace {

class Ensd final : public KernelAngleMeasure {
 public:
  explicit Ensd(const ParsedName& /*parsed*/)
      : KernelAngleMeasure({.kernel = {}, .divisor = Divisor::one}, kSmallValue) {}

  [[nodiscard]] Score score(const Cell& cell, const Context& /*context*/) const override {
    const KernelAngle& angle = kernel_angle(cell);
    require_direction(angle, Estimator::gretton, cell.x, cell.y);
    const auto root_of_ratio = [](const KernelAngle::Side& side) {
      return std::exp(side.log_trace - side.log_norm);
    };
    return {angle.cosine.value * root_of_ratio(angle.x) * root_of_ratio(angle.y)};
  }
};

}  // namespace

Family ensd_family() {
  return {
      {.form = {"ensd", "Effective number of shared dimensions"},
       .formula = "tr A · tr B · ⟨A, B⟩ / (‖A‖² ‖B‖²), with A = HXXᵀH and B = HYYᵀH",
       .equations = {{R"(\frac{\mathrm{tr}(A) \cdot \mathrm{tr}(B) \cdot \langle A, B )"
                      R"(\rangle}{\lVert A \rVert^2 \cdot \lVert B \rVert^2})",
                      R"($A = \bar{X} \bar{X}^\top$ and $B = \bar{Y} \bar{Y}^\top$ are the )"
                      "centred linear kernel matrices."}},
       .notes = "An input's participation ratio, (tr A)²/‖A‖², counts the dimensions over which "
                "its variance is spread. This measure is linear CKA times the geometric mean of "
                "the two ratios, so an input compared with itself gives its own ratio. It is "
                "undefined if all rows of an input are equal. It takes as long as linear cka.",
       .source = "Giaffar, Rullán Buxó and Aoi (2023)",
       .examples = {"ensd"},
       .traits =
           [](const ParsedName&) {
             return Traits{.low = 0, .invariances = kRigidMotions | kScale};
           }},
      construct<Ensd>};
}

}  // namespace similis
