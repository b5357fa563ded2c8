// The correlation of two RDMs once the RDMs of some controls have been regressed out.
#include "measures/controlled/controlled_rsa.hpp"

namespace similis {
namespace {

class PartialRsa final : public ControlledRsa {
 public:
  explicit PartialRsa(const ParsedName& parsed)
      : ControlledRsa(parsed), semipartial_(parsed.has("semipartial")) {}

 private:
  [[nodiscard]] Score report(const Findings& findings, const Context& /*context*/) const override {
    return {semipartial_ ? findings.effect.semipartial : findings.effect.partial,
            findings.regression.models() > 1
                ? ""
                : "no controls are given, so this is the plain correlation of the RDMs"};
  }

  bool semipartial_;
};

Traits partial_rsa_traits(const ParsedName& parsed) {
  return {.low = -1,
          .high = 1,
          .symmetric = !parsed.has("semipartial"),
          .invariances = RdmChoice::read(parsed).invariances_of_direction()};
}

}  // namespace

Family partial_rsa_family() {
  const Token semipartial = Token::flag("semipartial", "the controls are taken out of X alone");
  return {
      {.form = {"partial_rsa", "Correlation of two RDMs beyond what some controls explain",
                join_tokens({RegressedRdm::tokens(), {semipartial}}), RdmChoice::normalise},
       .formula =
           "cos(d′, e′), where d′ and e′ are the residuals of the centred RDMs of X and Y on "
           "those of the controls",
       .notes = "The controls are given as controls=, and each is a matrix or a precomputed RDM. "
                "Undefined if the controls leave nothing of an RDM. A permutation test shuffles "
                "the conditions of e′. With K controls it costs O(n²(p + K²)) time and O(n²K) "
                "memory.",
       .source = "",
       .examples = {"partial_rsa", "partial_rsa-rdm=euclidean-compare=spearman-semipartial"},
       .traits = partial_rsa_traits},
      construct<PartialRsa>};
}

}  // namespace similis
