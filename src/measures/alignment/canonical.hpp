// What CCA and its weighted forms share: s = Σ wᵢρᵢ over the canonical correlations ρ.
#pragma once

#include "measures/alignment/frame.hpp"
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

  void reduce(const CachedMatrix& input, const SharedWork& shared,
              const Context& context) const final;
  [[nodiscard]] Score score(const Cell& cell, const Context& context) const final;

 protected:
  /// Σ wᵢρᵢ, or Σ wᵢρᵢ² if `squared`.
  struct Weighted {
    double value;
    std::vector<double> weights;
    double unmatched = 0;  ///< 1 − Σ wᵢ
    double error = 0;      ///< how far rounding to float32 may have moved the value
  };

  /// `product` is U_XᵀU_Y.
  [[nodiscard]] virtual Weighted weigh(const Subspace& x, const Matrix& product, bool squared,
                                       const Context& context) const = 0;
  /// The same from Q_XᵀQ_Y. Unless `error` is 0, float32 is enough, and rounding has moved a
  /// typical correlation by at most that much.
  [[nodiscard]] virtual Weighted weigh(const Frame& x, const Matrix& product, double error,
                                       bool squared, const Context& context) const = 0;

  /// Whether the weights are the same from any frame.
  [[nodiscard]] virtual bool takes_frames() const { return true; }
  /// Fills the cache of an input that has no frame.
  virtual void reduce_by_svd(const CachedMatrix& input, const Context& context) const {
    std::ignore = subspace(input, context);
  }

 private:
  /// Null if the input has none.
  [[nodiscard]] std::shared_ptr<const Frame> frame(const CachedMatrix& input, bool single,
                                                   const Context& context) const;
  /// Empty if that would lose digits.
  [[nodiscard]] std::optional<Cosine> compare_frames(const Cell& cell,
                                                     const std::shared_ptr<const Frame>& x,
                                                     const std::shared_ptr<const Frame>& y,
                                                     bool single, const Context& context) const;
  /// From the norms of what is kept of each input.
  [[nodiscard]] double finish(const Cell& cell, const Cosine& cosine, double x_norm, double y_norm,
                              const Context& context) const;

  std::optional<Scoring> scoring_;  ///< none for `squared_score`
  bool raw_size_;
};

}  // namespace similis
