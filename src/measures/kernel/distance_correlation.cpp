// Distance correlation.
#include "measures/kernel/kernel_angle_measure.hpp"

namespace similis {
namespace {

class DistanceCorrelation final : public KernelAngleMeasure {
 public:
  explicit DistanceCorrelation(const ParsedName& /*parsed*/)
      : KernelAngleMeasure({{Kernel::Type::distance}}, kSmallValue) {}

  [[nodiscard]] Score score(const Cell& cell, const Context& /*context*/) const override {
    return {std::sqrt(std::max(0.0, kernel_angle(cell).cosine.value))};
  }
};

}  // namespace

Family distance_correlation_family() {
  return {{.form = {"distance_correlation",
                    "Distance correlation: 0 in the limit only for independent inputs"},
           .formula = "√(cka-kernel=distance-hsic=gretton-score)",
           .notes = "It is 0 if all rows of an input are equal. The bias-corrected square is "
                    "cka-kernel=distance-hsic=song-score. It costs O(n²p).",
           .source = "Székely, Rizzo and Bakirov (2007)",
           .examples = {"distance_correlation"},
           .traits =
               [](const ParsedName&) {
                 return Traits{.low = 0, .high = 1, .invariances = kRigidMotions | kScale};
               }},
          construct<DistanceCorrelation>,
          {.identities = {Identity::square("distance_correlation",
                                           "cka-kernel=distance-hsic=gretton-score")}}};
}

}  // namespace similis
