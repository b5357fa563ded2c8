// X's part in a regression of Y's RDM on the RDMs of X and some controls.
#include "measures/controlled/controlled_rsa.hpp"

namespace similis {
namespace {

enum class RegressionTerm { beta, weight, r2, unique, common };
using ReportKind = rdm::RegressionReport::Kind;

rdm::RegressionReport report_of_term(RegressionTerm term) {
  switch (term) {
    case RegressionTerm::beta:
      return {.effect = &rdm::Effect::beta};
    case RegressionTerm::weight:
      return {.effect = &rdm::Effect::weight};
    case RegressionTerm::unique:
      return {.effect = &rdm::Effect::unique};
    case RegressionTerm::r2:
      return {.kind = ReportKind::r2};
    case RegressionTerm::common:
      break;
  }
  return {.kind = ReportKind::common};
}

class RegressionRsa final : public ControlledRsa {
 public:
  explicit RegressionRsa(const ParsedName& parsed)
      : ControlledRsa(parsed, report_of_term(parsed.choice<RegressionTerm>("report"))) {}

  [[nodiscard]] std::string why_untestable() const override {
    if (asked().kind != ReportKind::common) return {};
    return "no shuffle takes away only the variance that X shares with the controls, so a "
           "permutation test means nothing for it; use an interval";
  }

 private:
  [[nodiscard]] Score report(const Findings& findings, const Context& context) const override {
    if (asked().kind == ReportKind::effect) return {findings.effect.*asked().effect};
    if (asked().kind == ReportKind::r2) return {findings.fit.r2()};
    return {rdm::VariancePartition(findings.regression, context).parts(findings.fit).back()};
  }
};

Traits regression_rsa_traits(const ParsedName& parsed) {
  const auto report = parsed.choice<RegressionTerm>("report");
  const RdmChoice choice = RdmChoice::read(parsed);
  const bool has_unit = report == RegressionTerm::weight && !RegressedRdm::read(parsed).ranked;
  const bool is_share = report == RegressionTerm::r2 || report == RegressionTerm::unique;
  return {.low = is_share ? 0 : -kInfinity,
          .high = is_share ? 1 : kInfinity,
          .symmetric = false,
          .invariances = has_unit ? choice.invariances() : choice.invariances_of_direction()};
}

Token regression_report_token() {
  using enum RegressionTerm;
  return Token::choice(
             "report",
             {{beta, "beta", "X's coefficient after every RDM has been scaled to variance 1"},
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
           .equations = {{R"(e \approx w d + \sum_k w_k c_k)",
                          "$d$, $e$ and $c_k$ are the centred RDMs of $X$, $Y$ and the controls. "
                          "Least squares fits the weights $w$ and $w_k$, and the token `report` "
                          "says which number of that fit you get."}},
           .notes = "The controls are given as in partial_rsa, and the cost is the same. The score "
                    "is undefined if Y's RDM is constant. A coefficient is also undefined if the "
                    "controls explain all of X's RDM. A permutation test asks whether X adds "
                    "anything to the controls. The function details shows how all of the variance "
                    "divides among X and the controls.",
           .source = "",
           .examples = {"regression_rsa", "regression_rsa-rdm=euclidean-report=weight",
                        "regression_rsa-compare=spearman-report=unique"},
           .traits = regression_rsa_traits},
          construct<RegressionRsa>};
}

}  // namespace similis
