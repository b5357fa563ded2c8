// What partial and regression RSA share: Y's RDM, regressed on those of X and the controls.
#pragma once

#include "measures/family.hpp"
#include "measures/geometry/rdm_choice.hpp"
#include "rdm/regression.hpp"

namespace similis {

/// The RDM of an input or its mean ranks, and the key under which the input caches the ranks.
struct RegressedRdm {
  static std::vector<Token> tokens();
  static RegressedRdm read(const ParsedName& parsed);

  [[nodiscard]] std::shared_ptr<const rdm::Dissimilarities> of(const CachedMatrix& input,
                                                               const Context& context) const;
  [[nodiscard]] rdm::Dissimilarities compute(const CachedMatrix& input,
                                             const Context& context) const;
  bool operator==(const RegressedRdm&) const = default;

  RdmChoice choice;
  bool ranked;
};

class ControlledRsa : public Measure {
 public:
  ControlledRsa(const ParsedName& parsed, rdm::RegressionReport asked)
      : rdm_(RegressedRdm::read(parsed)), asked_(asked) {
    asked_.ranks = rdm_.ranked;
  }

  /// Searchlights read this, since they regress RDMs of their own.
  [[nodiscard]] const rdm::RegressionReport& asked() const { return asked_; }

  [[nodiscard]] Needs needs() const override { return Needs::controls; }
  [[nodiscard]] bool accepts(Kind kind) const override { return rdm_.choice.accepts(kind); }
  [[nodiscard]] RowWeight row_weight() const override;
  [[nodiscard]] Cost cost(const PairShape& shape) const override;
  void reduce(const CachedMatrix& input, const SharedWork& shared,
              const Context& context) const override;
  [[nodiscard]] Score score(const Cell& cell, const Context& context) const override;

 protected:
  struct Findings {
    const rdm::Regression& regression;  ///< X is its first model
    const rdm::Fit& fit;
    rdm::Effect effect;  ///< of X, with its weight in the RDMs' own units
  };

  /// NaN if that would divide by a residual of 0.
  [[nodiscard]] virtual Score report(const Findings& findings, const Context& context) const = 0;

 private:
  RegressedRdm rdm_;
  rdm::RegressionReport asked_;
};

}  // namespace similis
