// Regressing data RDMs on several model RDMs at once, and partitioning the variance among those.
// Stacks are laid out as in rdm.hpp.
#pragma once

#include <similis/matrix_view.hpp>
#include <similis/options.hpp>
#include <similis/table.hpp>

namespace similis::rdm {

struct RegressionSettings {
  bool ranks = false;         ///< replace the entries of every RDM by their mean ranks first
  bool partition = false;     ///< fill `Regressed::parts`; for at most 12 models
  bool drop_missing = false;  ///< as in `ComparisonSettings`
};

/// Each table has a column for each data RDM, and NaN where a value is undefined. The first five
/// have a row for each model, with all the other models as its controls.
struct Regressed {
  Table weights;      ///< the coefficients, beside an intercept
  Table betas;        ///< the coefficients between standardised RDMs
  Table partial;      ///< the correlation of the model's residual with the data's residual
  Table semipartial;  ///< the correlation of the model's residual with the data
  Table unique;       ///< the share of the variance that no other model explains
  Table r2;           ///< one row: the share that all models explain together
  /// Row s − 1 is the share that the models whose bits are set in s all explain, and no other.
  Table parts;
};

Regressed regress(const MatrixView& models, const MatrixView& data,
                  const RegressionSettings& settings = {}, const Options& options = {});

}  // namespace similis::rdm
