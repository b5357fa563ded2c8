// An RDM for each of many neighbourhoods, and the scores of model RDMs in them.
//
// Measurements have a row for each observation. Tables of scores have a column for each
// neighbourhood; each RDM is scored as it is made, and none is kept. A score is NaN if its RDM has
// a NaN, or is one that the comparison cannot score.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <similis/neighbourhoods.hpp>
#include <similis/rdm.hpp>

namespace similis::rdm {

/// How the RDM of each neighbourhood is estimated.
struct LocalEstimation {
  std::string method = "correlation";  ///< as in `estimate`
  Design design = {};
  /// A method of `NoiseSettings`, which runs in each neighbourhood. If it is empty, mahalanobis
  /// takes shrinkage_diag, and so does crossnobis if there are residuals.
  std::string noise_method = {};
  /// Rows of noise alone, with the columns of the measurements. Without them the noise comes from
  /// the repeats of each condition, for crossnobis from those outside the test fold.
  std::optional<MatrixView> residuals = std::nullopt;
};

/// A row for each neighbourhood. It is NaN where `estimate` would refuse the numbers.
Table neighbourhood_rdms(const MatrixView& measurements, const Neighbourhoods& neighbourhoods,
                         const LocalEstimation& estimation, const Options& options = {});

/// A row for each model. `comparison` is a method of `compare`, or a name of the families
/// partial_rsa and regression_rsa, for which each model's controls are `controls` or, without any,
/// the other models. With `controls`, corr and spearman give partial correlations.
Table neighbourhood_scores(const MatrixView& measurements, const Neighbourhoods& neighbourhoods,
                           const LocalEstimation& estimation, const MatrixView& models,
                           std::string_view comparison,
                           const std::optional<MatrixView>& controls = std::nullopt,
                           const Options& options = {});

/// Splits the variance that the models explain together. Row s − 1 is the part that the models
/// whose bits are set in s share, and no other explains. `comparison` is corr or spearman.
Table partition_variance(const MatrixView& measurements, const Neighbourhoods& neighbourhoods,
                         const LocalEstimation& estimation, const MatrixView& models,
                         std::string_view comparison = "corr", const Options& options = {});

/// `neighbourhood_rdms` for lists of voxels.
Table sphere_rdms(const MatrixView& measurements,
                  const std::vector<std::vector<std::size_t>>& spheres, std::string_view method,
                  const Design& design, const Options& options = {});

/// `neighbourhood_scores` for the spheres around these centres.
Table searchlight_scores(const MatrixView& measurements, const Searchlight& searchlight,
                         const std::vector<std::size_t>& centres, std::string_view method,
                         const Design& design, const MatrixView& models,
                         std::string_view comparison, const Options& options = {});

}  // namespace similis::rdm
