// The correlation of two RDMs once the RDMs of some controls have been regressed out.
#include "measures/controlled/controlled_rsa.hpp"

namespace similis {
namespace {

class PartialRsa final : public ControlledRsa {
 public:
  explicit PartialRsa(const ParsedName& parsed)
      : ControlledRsa(parsed, {.effect = parsed.has("semipartial") ? &rdm::Effect::semipartial
                                                                   : &rdm::Effect::partial}) {}

 private:
  [[nodiscard]] Score report(const Findings& findings, const Context& /*context*/) const override {
    return {findings.effect.*asked().effect,
            findings.regression.models() > 1
                ? ""
                : "no controls are given, so this is the plain correlation of the RDMs"};
  }
};

Traits partial_rsa_traits(const ParsedName& parsed) {
  return {.low = -1,
          .high = 1,
          .symmetric = !parsed.has("semipartial"),
          .invariances = RdmChoice::read(parsed).invariances_of_direction()};
}

}  // namespace

Family partial_rsa_family() {
  const Token semipartial = Token::flag(
      "semipartial", "the controls are regressed out of X's RDM only, and Y's is left whole");
  return {{.form = {"partial_rsa", "Correlation of two RDMs beyond what some controls explain",
                    join_tokens({RegressedRdm::tokens(), {semipartial}}), RdmChoice::normalise},
           .formula =
               "cos(d′, e′), where d′ and e′ are the residuals of the centred RDMs of X and Y on "
               "those of the controls",
           .equations = {{R"(\frac{\langle \tilde{d}, \tilde{e} \rangle}{\lVert \tilde{d} \rVert )"
                          R"(\cdot \lVert \tilde{e} \rVert})",
                          R"($\tilde{d}$ and $\tilde{e}$ are what is left of the centred RDMs of )"
                          "$X$ and $Y$ after a regression on the RDMs of the controls."}},
           .notes = "A control is a further representation of the same samples whose influence you "
                    "want to remove. Give the controls as controls=, each as a matrix or a "
                    "precomputed RDM. The score is undefined if the controls explain all of an "
                    "RDM. A permutation test shuffles the conditions of what is left of Y's RDM. "
                    "With K controls it costs O(n²(p + K²)) time and O(n²K) memory.",
           .source = "",
           .examples = {"partial_rsa", "partial_rsa-rdm=euclidean-compare=spearman-semipartial"},
           .traits = partial_rsa_traits},
          construct<PartialRsa>};
}

}  // namespace similis
