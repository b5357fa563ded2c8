// X's part in a regression of Y's RDM on the RDMs of X and some controls.
#include "measures/controlled/controlled_rsa.hpp"

namespace similis {
namespace {

enum class RegressionReport { beta, weight, r2, unique, common };

class RegressionRsa final : public ControlledRsa {
 public:
  explicit RegressionRsa(const ParsedName& parsed)
      : ControlledRsa(parsed), report_(parsed.choice<RegressionReport>("report")) {}

  [[nodiscard]] std::string why_untestable() const override {
    if (report_ != RegressionReport::common) return {};
    return "no shuffle takes away only the variance that X shares with the controls, so a "
           "permutation test means nothing for it; use an interval";
  }

 private:
  [[nodiscard]] Score report(const Findings& findings, const Context& context) const override {
    switch (report_) {
      case RegressionReport::beta:
        return {findings.effect.beta};
      case RegressionReport::weight:
        return {findings.effect.weight};
      case RegressionReport::r2:
        return {findings.fit.r2()};
      case RegressionReport::unique:
        return {findings.effect.unique};
      case RegressionReport::common:
        break;
    }
    return {rdm::VariancePartition(findings.regression, context).parts(findings.fit).back()};
  }

  RegressionReport report_;
};

Traits regression_rsa_traits(const ParsedName& parsed) {
  const auto report = parsed.choice<RegressionReport>("report");
  const RdmChoice choice = RdmChoice::read(parsed);
  const bool has_unit = report == RegressionReport::weight && !RegressedRdm::read(parsed).ranked;
  const bool is_share = report == RegressionReport::r2 || report == RegressionReport::unique;
  return {.low = is_share ? 0 : -kInfinity,
          .high = is_share ? 1 : kInfinity,
          .symmetric = false,
          .invariances = has_unit ? choice.invariances() : choice.invariances_of_direction()};
}

Token regression_report_token() {
  using enum RegressionReport;
  return Token::choice(
             "report",
             {{beta, "beta", "X's coefficient between standardised RDMs"},
              {weight, "weight", "X's coefficient in the RDMs' own units"},
              {r2, "r2", "the share of the variance that X and the controls explain together"},
              {unique, "unique", "the share that X explains and no control does"},
              {common, "common",
               "the share that X and every control all explain, which can be negative; for at "
               "most 11 controls"}})
      .always_written();
}

}  // namespace

Family regression_rsa_family() {
  return {{.form = {"regression_rsa", "Regression of Y's RDM on those of X and some controls",
                    join_tokens({RegressedRdm::tokens(), {regression_report_token()}}),
                    RdmChoice::normalise},
           .formula = "the least-squares fit e ≈ w·d + Σₖ wₖ·cₖ, where d, e and cₖ are the centred "
                      "RDMs of X, Y and the controls",
           .notes = "The controls and the cost are as in partial_rsa. Undefined if Y's RDM is "
                    "constant; a coefficient also if the controls leave nothing of X's. A "
                    "permutation test asks whether X adds to the controls. details has the whole "
                    "partition of the variance.",
           .source = "",
           .examples = {"regression_rsa", "regression_rsa-rdm=euclidean-report=weight",
                        "regression_rsa-compare=spearman-report=unique"},
           .traits = regression_rsa_traits},
          construct<RegressionRsa>};
}

}  // namespace similis
