// Testing model RDMs against data: pooling, noise ceilings, fits, bootstraps and permutations.
//
// Each row of the data is one subject's RDM. A model's score is its mean comparison with them.
#pragma once

#include <functional>
#include <span>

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
    interpolate,  ///< the best mixture of two neighbours in the basis, with weights that sum to 1
    custom,       ///< whatever `train` predicts; the basis is not read
  };

  MatrixView basis;
  Fit fit = Fit::none;
  double ridge = 0;
  /// Whether a linearly dependent basis gets one of its best sets of weights, and not an error.
  bool allow_dependent = false;
  /// Takes how often each RDM and each condition is in the training set, and predicts the whole
  /// RDM. Only the calling thread calls it.
  std::function<std::vector<double>(const std::vector<std::size_t>& rdms,
                                    const std::vector<std::size_t>& conditions)>
      train = {};
};

/// A weight for each RDM of the basis, unscaled; a selected one has 1. If `conditions` is not
/// empty, only those count, each as often as it is listed. Weights are exact for the cosines
/// and correlations; for other methods they are a local optimum, found from least squares.
std::vector<double> fit(const Model& model, const MatrixView& data,
                        std::string_view method = "cosine",
                        const std::vector<std::size_t>& conditions = {},
                        const ComparisonSettings& settings = {}, const Options& options = {});

/// The RDM that a model predicts from its parameters.
using Prediction = std::function<std::vector<double>(std::span<const double> parameters)>;

/// The same for any model: the best of the local optima from a few fixed starts, of the score less
/// `ridge` times the squared parameters.
std::vector<double> fit_parameters(const Prediction& predict, std::size_t count, double ridge,
                                   const MatrixView& data, std::string_view method = "cosine",
                                   const std::vector<std::size_t>& conditions = {},
                                   const ComparisonSettings& settings = {},
                                   const Options& options = {});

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
  /// In place of folds: each split tests on this many groups, and fits on the rest.
  std::size_t tested_subjects = 0;
  std::size_t tested_conditions = 0;
  bool correct_for_splits = true;  ///< take out the variance that the random splits add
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

/// Fits the models to each draw, and scores them on the subjects and conditions that it left out.
/// A row holds the scores, NaN if too few were left out, and then the counts of those two.
Table evaluate_left_out(const std::vector<Model>& models, const MatrixView& data,
                        std::string_view method, const EvaluationSettings& settings,
                        const Options& options = {});

/// As the members of `Evaluation`.
struct Variances {
  std::vector<double> models;
  std::vector<double> pairs;
  Table ceilings;
};

/// From the covariance of the models' scores over draws, with or without the two ceilings after
/// them. A dual bootstrap has three: over both, over subjects and over conditions. A count of
/// subjects or conditions that is not 0 corrects for their number.
Variances contrast_variances(const std::vector<MatrixView>& covariances, std::size_t models,
                             std::size_t subjects = 0, std::size_t conditions = 0);

/// The tests of scores that were computed elsewhere. They have a column for each model and then
/// for the two ceilings, and a row for each draw or else each subject.
Evaluation test_scores(const MatrixView& scores, bool are_draws, const Variances& variances,
                       double degrees_of_freedom);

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
