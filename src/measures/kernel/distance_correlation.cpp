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
                    "Distance correlation, which tends to 0 only for independent inputs"},
           .formula = "√(cka-kernel=distance-hsic=gretton-score)",
           .equations = {{R"(\sqrt{\frac{\langle HDH, HEH \rangle}{\lVert HDH \rVert \cdot \lVert )"
                          R"(HEH \rVert}})",
                          "$D$ and $E$ hold the Euclidean distances between all rows of $X$ and of "
                          "$Y$. The value is the square root of `cka-kernel=distance`."}},
           .notes = "It detects any kind of dependence, not only a linear one. It is 0 if all rows "
                    "of an input are equal. With few rows it is biased upwards; "
                    "cka-kernel=distance-hsic=song-score gives its square with the bias corrected. "
                    "It costs O(n²p) time.",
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
