// The Hilbert–Schmidt independence criterion.
#include "measures/kernel/kernel_angle_measure.hpp"

namespace similis {
namespace {

KernelAngleRequest hsic_request(const ParsedName& parsed) {
  return {Kernel::read(parsed), parsed.choice<Estimator>("estimator"),
          parsed.choice<Divisor>("divisor"), parsed.integer("batch")};
}

class Hsic final : public KernelAngleMeasure {
 public:
  explicit Hsic(const ParsedName& parsed) : KernelAngleMeasure(hsic_request(parsed), kSmallValue) {}

  [[nodiscard]] Score score(const Cell& cell, const Context& /*context*/) const override {
    return {kernel_angle(cell).hsic()};
  }
};

Traits hsic_traits(const ParsedName& parsed) {
  const KernelAngleRequest request = hsic_request(parsed);
  return {.low = is_nonnegative(request) ? 0 : -kInfinity,
          .invariances = request.kernel.invariances()};
}

}  // namespace

Family hsic_family() {
  return {
      {.form =
           {"hsic",
            "Hilbert–Schmidt independence criterion: the product of two centred kernel matrices",
            {Kernel::token(), estimator_token("estimator"), batch_token(), divisor_token()}},
       .formula =
           "HSIC(X, Y) = ⟨A, B⟩ / divisor, with A and B the centred kernel matrices of X and Y",
       .equations =
           {{R"(\mathrm{HSIC}(X, Y) = \frac{\langle A, B \rangle}{c})",
             "$A$ and $B$ are the centred kernel matrices of $X$ and $Y$, and $c$ is the divisor."},
            {R"(A = HKH, \qquad c = (n - 1)^2)",
             "These are the choices of the default estimator. $K$ is the kernel matrix of $X$, and "
             "$B$ is made from that of $Y$ in the same way."}},
       .notes = "It measures how much the two inputs depend on each other. It is not normalised: "
                "cka is the form that can be compared across inputs. It is 0 if a centred kernel "
                "matrix is 0. It takes as long as cka.",
       .source = "Gretton et al. (2005); Song et al. (2007); Lange et al. (2022)",
       .examples = {"hsic", "hsic-estimator=song-batch=16",
                    "hsic-kernel=rbf-estimator=lange-divisor=n_squared"},
       .traits = hsic_traits},
      construct<Hsic>,
      {.input_changes = kernel_changes}};
}

}  // namespace similis
