// Ridge with a fixed penalty on a tall X: each split predicts Z(AᵀA + λ)⁻¹ · AᵀB. The first factor
// depends on X alone, and the second comes from one product for all splits.
#pragma once

#include "measures/predictivity/predictivity.hpp"
#include "representation/split_moments.hpp"

namespace similis {

struct RidgeMaps {
  struct Map {
    Matrix matrix;                ///< Z(AᵀA + λ)⁻¹
    std::vector<double> squares;  ///< of its columns
    double gain;                  ///< its norm, were X's columns of length 1
  };
  std::vector<Map> maps;  ///< one for each split; none if a split is ill conditioned
  std::shared_ptr<const SplitMoments> moments;
};

struct MapRidge {
  TakeSplitMoments moments;
  double lambda;

  /// The cached value; null if this route does not suit the input.
  [[nodiscard]] std::shared_ptr<const RidgeMaps> of(const CachedMatrix& input,
                                                    const Context& context) const;

  [[nodiscard]] RidgeMaps compute(const CachedMatrix& input, const Context& context) const;
  bool operator==(const MapRidge&) const = default;
};

/// Products run in float32 if `single`. A target whose score that could move is computed again.
/// `scores_errors` says that the statistic depends on the size of the errors.
Strips ridge_strips(std::shared_ptr<const RidgeMaps> maps, bool single, bool scores_errors,
                    const Context& context);

}  // namespace similis
