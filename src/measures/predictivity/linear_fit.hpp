// Regressions that work in the coordinates of the training rows' SVD, so never form their weights.
#pragma once

#include "measures/predictivity/predictivity.hpp"

namespace similis {

/// One split, with A = U diag(σ) Vᵀ and B the training rows of X and Y, less any intercept.
struct Training {
  const SplitBasis& basis;
  const Matrix& targets;  ///< B
  Matrix projected;       ///< UᵀB
};

class LinearFit : public Predictivity {
 public:
  static Token scale_token();
  static Token scale_targets_token();

  LinearFit(const ParsedName& parsed, bool intercept, bool scales_targets);

  void reduce(const CachedMatrix& input, const SharedWork& shared,
              const Context& outer) const override;

  [[nodiscard]] Cost cost(const PairShape& shape) const override { return shape.svds(false); }

 protected:
  /// The changes to X that leave every linear fit as it is. `others` are added unless X is
  /// z-scored.
  static unsigned invariances(const ParsedName& parsed, bool intercept, unsigned others);

  /// The test rows less the training means; `offsets` is left empty.
  [[nodiscard]] virtual Prediction fit(Training training, const Context& context) const = 0;

  [[nodiscard]] Predictor predictor(const Cell& cell, const Targets& targets,
                                    const std::vector<Split>& splits,
                                    const Context& outer) const override;

  [[nodiscard]] Prediction predict(const SplitBasis& basis, const Split& split,
                                   const Targets& targets, const Context& context) const;

  [[nodiscard]] Origin origin() const { return has_intercept() ? Origin::mean : Origin::zero; }
  [[nodiscard]] Scaling scaling() const { return scaling_; }
  [[nodiscard]] bool scales_targets() const { return scales_targets_; }

  /// The input whose splits are decomposed.
  [[nodiscard]] CachedMatrixPtr design(const CachedMatrix& input, const Context& context) const;
  [[nodiscard]] DecomposeSplit decomposition(const Split& split) const {
    return {split, has_intercept(), scaling_};
  }

 private:
  Scaling scaling_;
  bool scales_targets_;
};

}  // namespace similis
