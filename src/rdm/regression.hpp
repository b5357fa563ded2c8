// Partial and regression RSA, and variance partitioning, on vectors of RDM entries.
//
// The models are factored once. A data RDM then costs a few passes for each model, and every
// statistic follows from its coordinates. Several threads may use one object at once.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "algorithms/ranking.hpp"
#include "linalg/matrix.hpp"

namespace similis::rdm {

/// Replaces values by their mean ranks, as a Spearman comparison does first to every RDM.
void replace_by_ranks(std::span<double> values, Sorter& sorter);

/// The least-squares fit of one data RDM, centred and at unit length.
struct Fit {
  double length = 0;  ///< of the centred RDM; 0 if it is constant, which leaves all else undefined
  double unexplained = 0;           ///< 1 − R², from the residual itself
  std::vector<double> coordinates;  ///< along the orthonormal basis of the models

  [[nodiscard]] bool is_defined() const { return length > 0; }
  [[nodiscard]] double r2() const;
};

/// What a fit says of one model, with all the others as its controls. NaN where undefined.
struct Effect {
  double partial;      ///< the correlation of the model's residual with the data's residual
  double semipartial;  ///< the correlation of the model's residual with the data
  double weight;       ///< the model's coefficient
  double beta;         ///< that coefficient between standardised RDMs
  double unique;       ///< the share of the variance that no other model explains
};

/// What is asked of a regression.
struct RegressionReport {
  enum class Kind { effect, r2, common, partition };

  Kind kind = Kind::effect;
  double Effect::*effect = &Effect::partial;
  bool ranks = false;  ///< whether every RDM is first replaced by its ranks
};

/// Regression, with an intercept, on model RDMs that may repeat or depend on each other.
class Regression {
 public:
  /// A residual below this share of its vector is 0.
  static constexpr double kLeastResidual = 1e-10;

  /// Each row is a model, with finite entries.
  Regression(Matrix models, const Context& context);

  [[nodiscard]] size_t models() const { return lengths_.size(); }
  [[nodiscard]] size_t entries() const { return basis_.columns(); }

  /// How many of the models are independent.
  [[nodiscard]] size_t rank() const { return rank_; }

  /// Whether anything is left of a model once the others are regressed out.
  [[nodiscard]] bool is_distinct(size_t model) const { return residual_lengths_[model] > 0; }

  /// Fits finite entries, and leaves in their place the residual of the centred RDM at unit length.
  [[nodiscard]] Fit fit(std::span<double> data) const;

  /// One draw of a test that `model` adds nothing to the others, after Freedman and Lane. What the
  /// others leave of the data has its conditions put into this order. Their own part, and the
  /// length of the rest, stay as they are, so every statistic orders the draws as the partial
  /// correlation or its square does.
  [[nodiscard]] Fit fit_reordered(size_t model, std::span<double> data,
                                  std::span<const std::uint32_t> order,
                                  const Context& context) const;

  [[nodiscard]] Effect effect(size_t model, const Fit& fit) const;

 private:
  friend class VariancePartition;

  std::vector<double> lengths_;  ///< of the centred models
  Matrix basis_;                 ///< its first `rank_` rows are orthonormal and span the models
  size_t rank_;
  Matrix coordinates_;  ///< of each model at unit length
  Matrix residuals_;    ///< the direction of what each model adds to the others
  std::vector<double> residual_lengths_;
};

/// Commonality analysis: splits R² into a part for each set of models, which is the variance that
/// all of them explain and no other does.
class VariancePartition {
 public:
  static constexpr size_t kMostModels = 12;

  /// Refuses more than kMostModels models.
  VariancePartition(const Regression& regression, const Context& context);

  /// Entry s − 1 is the part of the models whose bits are set in s, so the last is common to all.
  /// The parts sum to R², and a shared one can be negative. All are NaN if the fit is undefined.
  [[nodiscard]] std::vector<double> parts(const Fit& fit) const;

 private:
  std::vector<Matrix> bases_;  ///< an orthonormal basis for each set of models
};

}  // namespace similis::rdm
