// Testing model RDMs against data: pooling, noise ceilings, fits, bootstraps and permutations.
//
// Each row of the data is one subject's RDM. A model's score is its mean comparison with them.
#pragma once

#include <similis/inference.hpp>
#include <similis/rdm.hpp>

namespace similis::rdm {

/// The RDM that scores best on the data. The method "euclid" gives the plain mean.
std::vector<double> pool(const MatrixView& data, std::string_view method = "cosine",
                         const ComparisonSettings& settings = {});

struct Ceiling {
  double lower;
  double upper;
};

/// The range in which the true model would score.
/// `groups` has a label for each RDM, or is empty. Both are NaN for the Bures methods and for
/// euclidean, under which no RDM is known to score best. With one group, the lower is NaN.
Ceiling noise_ceiling(const MatrixView& data, std::string_view method = "cosine",
                      const std::vector<std::size_t>& groups = {},
                      const ComparisonSettings& settings = {});

struct Model {
  enum class Fit {
    none,         ///< the basis is one RDM
    select,       ///< the best RDM of the basis
    weights,      ///< the best weighted sum
    nonnegative,  ///< the best weighted sum with no negative weight
  };

  MatrixView basis;
  Fit fit = Fit::none;
  double ridge = 0;
};

/// A weight for each RDM of the basis, unscaled; a selected one has 1. If `conditions` is not
/// empty, only those count, each as often as it is listed.
std::vector<double> fit(const Model& model, const MatrixView& data,
                        std::string_view method = "cosine",
                        const std::vector<std::size_t>& conditions = {},
                        const ComparisonSettings& settings = {});

struct EvaluationSettings {
  enum class Over {
    nothing,  ///< no bootstrap: the variances are those between subjects
    subjects,
    conditions,
    both,
    dual,  ///< both, with the variance that this counts twice taken out
  };

  Over over = Over::nothing;
  std::size_t draws = 1000;
  std::uint64_t seed = 0;
  /// A label for each RDM, and for each condition. Those of one label are drawn, and held out,
  /// together. Without a bootstrap, a subject's score is the mean over the RDMs of its label.
  std::vector<std::size_t> subject_groups = {};
  std::vector<std::size_t> condition_groups = {};
  /// Models are fitted on the other folds and scored on each in turn. 1 is no split.
  std::size_t subject_folds = 1;
  std::size_t condition_folds = 1;
  std::size_t splits = 2;  ///< how many times each draw is split into folds
  bool resample_ceiling = true;
  /// Draws to use in place of random ones, each as the list of the groups that it holds.
  std::vector<std::vector<std::size_t>> subject_draws = {};
  std::vector<std::vector<std::size_t>> condition_draws = {};
  ComparisonSettings comparison = {};
};

/// P-values, not corrected for their number.
struct Tests {
  Table pairwise;             ///< models × models
  std::vector<double> zero;   ///< of each model against 0
  std::vector<double> noise;  ///< of each model against the lower ceiling
};

struct Evaluation {
  /// A column for each model, and a row for each draw or, without a bootstrap or folds, each
  /// subject.
  Table scores;
  Table ceilings;  ///< lower and upper, in one row or one for each draw; NaN if it has one subject
  std::vector<double> means;
  /// The variance of each model's mean.
  std::vector<double> variances;
  /// The variance of the difference of each two means, in the order of an RDM's entries.
  std::vector<double> pair_variances;
  /// The variances of each model's differences from the lower and the upper ceiling.
  Table ceiling_variances;
  double degrees_of_freedom = 0;
  std::size_t dropped = 0;  ///< draws without a value, as when they hold fewer than 3 conditions
  Tests t_tests;
  Tests other_tests;  ///< from the draws of a bootstrap, or else Wilcoxon's signed-rank tests
};

Evaluation evaluate(const std::vector<Model>& models, const MatrixView& data,
                    std::string_view method = "cosine", const EvaluationSettings& settings = {},
                    const Options& options = {});

/// By how many standard errors an interval of this level reaches to either side.
double interval_reach(double level, double degrees_of_freedom);

struct ConditionTest {
  std::vector<double> observed;
  Table null;  ///< draws × models
  std::vector<double> p_values;
  bool exact;
};

/// Permutes the conditions of each model, within `Options::groups` if there are any. Models must be
/// complete. `orders` replace the random permutations.
ConditionTest permutation_test(const MatrixView& models, const MatrixView& data,
                               std::string_view method = "cosine",
                               const Permutations& permutations = {},
                               const ComparisonSettings& settings = {},
                               const std::vector<std::vector<std::size_t>>& orders = {},
                               const Options& options = {});

}  // namespace similis::rdm
