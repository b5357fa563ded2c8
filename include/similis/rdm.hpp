// Representational dissimilarity matrices (RDMs): estimating them, and comparing them.
//
// An RDM over n conditions is the row of its n(n−1)/2 entries above the diagonal, and a stack has
// one such row for each RDM. NaN means missing. All arithmetic is float64. docs/rdms.md has the
// formulas.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <similis/describe.hpp>
#include <similis/errors.hpp>
#include <similis/matrix_view.hpp>
#include <similis/options.hpp>
#include <similis/table.hpp>

namespace similis::rdm {

/// The number of conditions of an RDM with this many entries. Throws std::invalid_argument if there
/// is none.
std::size_t count_conditions(std::size_t entries);

/// Ranks within each row, from 1. Ties share their mean rank, and NaN stays NaN.
Table rank(const MatrixView& stack, const Options& options = {});

// Comparing

struct MethodDescription {
  std::string name;
  std::string summary;
  Direction closer;
};

std::vector<MethodDescription> comparison_methods();

/// Also takes the synonyms "kendall" and "pearson", and underscores for dashes.
MethodDescription describe_method(std::string_view method);

/// Whether a method uses `ComparisonSettings::sigma_k`. The others ignore it.
bool reads_sigma_k(std::string_view method);

struct ComparisonSettings {
  /// The covariance of the noise between conditions, n × n, or its diagonal as one row.
  /// Only the whitened and Riemannian methods read it.
  std::optional<MatrixView> sigma_k = std::nullopt;
  /// Drop the entries that either stack misses, in place of requiring that both miss the same.
  bool drop_missing = false;
};

/// An RDM that a method cannot score. It affects only its own row or column.
struct Degenerate {
  std::size_t stack;  ///< 0 or 1
  std::size_t index;
  std::string reason;
};

struct Comparison {
  Table scores;  ///< a row for each RDM of the first stack, a column for each of the second
  std::vector<Degenerate> degenerate;
};

/// Compares every RDM of the first stack with every RDM of the second.
Comparison compare(const MatrixView& first, const MatrixView& second,
                   std::string_view method = "cosine", const ComparisonSettings& settings = {},
                   const Options& options = {});

// Estimating

/// Which condition and fold each row of the measurements belongs to, numbered from 0.
struct Design {
  std::vector<std::size_t> conditions = {};  ///< empty: each row is a condition
  std::vector<std::size_t> folds = {};       ///< empty: the method's default
  /// Optional; messages use them in place of numbers.
  std::vector<std::string> condition_names = {};
  std::vector<std::string> fold_names = {};
};

struct EstimationSettings {
  /// The noise precision: none, one, or one for each fold. Each is channels × channels, or its
  /// diagonal as one row.
  std::vector<MatrixView> noise = {};
  double prior_lambda = 1;
  double prior_weight = 0.1;
  bool remove_mean = false;    ///< `estimate` only
  bool equal_weights = false;  ///< `estimate_unbalanced` only: ignore how many channels are shared
  /// In place of `noise`, a method of `NoiseSettings` to estimate it from the measurements. Each
  /// test fold then gets the precision of the other folds, which keeps crossnobis unbiased.
  std::string noise_method = {};
  /// `estimate` only: a condition with a NaN gets NaN in its pairs, in place of an error.
  bool allow_missing = false;
};

struct Estimate {
  std::vector<double> entries;
  std::string measure;                       ///< such as "squared euclidean"
  std::vector<std::size_t> flat_conditions;  ///< constant patterns; their correlations are NaN
  std::vector<std::size_t> missing_conditions = {};  ///< see `allow_missing`
};

/// `method` is euclidean (squared, and per channel), correlation, mahalanobis, crossnobis, poisson
/// or poisson_cv. Rows of `measurements` are observations.
Estimate estimate(const MatrixView& measurements, std::string_view method,
                  const Design& design = {}, const EstimationSettings& settings = {},
                  const Options& options = {});

/// Allows NaN measurements, and conditions that some folds lack.
Estimate estimate_unbalanced(const MatrixView& measurements, std::string_view method,
                             const Design& design = {}, const EstimationSettings& settings = {},
                             const Options& options = {});

struct Movie {
  Table rdms;                                ///< a row for each time point
  std::vector<std::size_t> flat_conditions;  ///< as in `Estimate`, at any time
  std::vector<std::size_t> missing_conditions;
};

/// `estimate`, or `estimate_unbalanced`, at each time point. An observation is channels × times.
Movie estimate_movie(const std::vector<MatrixView>& observations, std::string_view method,
                     const Design& design = {}, const EstimationSettings& settings = {},
                     bool unbalanced = false, const Options& options = {});

/// The covariance between the conditions' patterns in one fold, for `sigma_k`. `noise` is the
/// precision between channels. An entry is NaN if too few folds hold its two conditions.
Table condition_covariance(const MatrixView& measurements, const Design& design,
                           const std::optional<MatrixView>& noise = std::nullopt,
                           const Options& options = {});

struct NoiseSettings {
  /// full, diag, shrinkage_eye or shrinkage_diag. The result of diag is one row.
  std::string method = "shrinkage_diag";
  /// Each row loses the mean of its condition. Empty: all rows are one condition.
  std::vector<std::size_t> conditions = {};
  /// The default is the number of rows less the number of conditions.
  std::optional<double> degrees_of_freedom = std::nullopt;
};

Table noise_covariance(const MatrixView& measurements, const NoiseSettings& settings = {},
                       const Options& options = {});

/// Throws std::invalid_argument if the covariance is singular.
Table noise_precision(const MatrixView& measurements, const NoiseSettings& settings = {},
                      const Options& options = {});

}  // namespace similis::rdm
