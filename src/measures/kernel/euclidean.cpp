// The distance between uncentred Gram matrices.
#include "measures/kernel/kernel_angle_measure.hpp"

namespace similis {
namespace {

class GramDistance final : public KernelAngleMeasure {
 public:
  explicit GramDistance(const ParsedName& /*parsed*/)
      : KernelAngleMeasure({{Kernel::Type::uncentred}, Estimator::none, Divisor::one}, kGap) {}

  [[nodiscard]] Score score(const Cell& cell, const Context& /*context*/) const override {
    const KernelAngle& angle = kernel_angle(cell);
    return {angle.cosine.distance(std::exp(angle.x.log_norm), std::exp(angle.y.log_norm))};
  }
};

Traits gram_distance_traits(const ParsedName& /*parsed*/) {
  return {.low = 0, .closer = Direction::lower, .metric = true, .invariances = kOrthogonalMaps};
}

}  // namespace

Family euclidean_family() {
  return {{.form = {"euclidean", "Euclidean distance between the uncentred Gram matrices"},
           .formula = "‖XXᵀ − YYᵀ‖",
           .equations = {{R"(\lVert X X^\top - Y Y^\top \rVert)",
                          R"($X X^\top$ is the Gram matrix of $X$: it holds the inner product of )"
                          "every two rows."}},
           .notes = "Nothing is centred or scaled, so the distance depends on the inputs' units. "
                    "It is always defined, and takes as long as linear cka.",
           .source = "the software of Tang et al. (2020)",
           .examples = {"euclidean"},
           .traits = gram_distance_traits},
          construct<GramDistance>};
}

}  // namespace similis
