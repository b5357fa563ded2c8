// What CCA and its weighted forms share: s = Σ wᵢρᵢ over the canonical correlations ρ.
#pragma once

#include "measures/alignment/subspace.hpp"
#include "measures/scoring.hpp"

namespace similis {

class CanonicalMeasure : public SubspaceMeasure {
 public:
  static Token size_token();
  /// The usual scorings, and `squared_score`.
  static Token scoring_token();
  static void normalise(ParsedName& parsed);
  /// Adds what holds of `squared_score` to a family's own relations.
  static Relations relations(Relations own = {});
  /// For a measure that has these invariances under its scale-free scorings, and that may reduce
  /// its inputs to principal components.
  static Traits traits(const ParsedName& parsed, unsigned invariances, bool symmetric,
                       bool reduces = false);

  CanonicalMeasure(const ParsedName& parsed, Truncation truncation);

  [[nodiscard]] Score score(const Cell& cell, const Context& context) const final;

 protected:
  /// Σ wᵢρᵢ, or Σ wᵢρᵢ² if `squared`.
  struct Weighted {
    double value;
    std::vector<double> weights;
    double unmatched = 0;  ///< 1 − Σ wᵢ
  };

  /// `product` is U_XᵀU_Y.
  [[nodiscard]] virtual Weighted weigh(const Subspace& x, const Matrix& product, bool squared,
                                       const Context& context) const = 0;

 private:
  std::optional<Scoring> scoring_;  ///< none for `squared_score`
  bool raw_size_;
};

}  // namespace similis
