// Whether a score beats chance, and how far it could move with other samples.
//
// Every draw follows from the seed and its own number, so results do not depend on the threads.
#pragma once

#include <cstdint>
#include <optional>

#include <similis/compare.hpp>
#include <similis/table.hpp>

namespace similis {

/// The rows of Y are permuted, within `Options::groups` if there are any. If no more than `count`
/// permutations exist, all are taken.
struct Permutations {
  std::size_t count = 999;
  std::uint64_t seed = 0;
};

struct Calibration {
  double threshold;  ///< the critical value at level alpha
  /// How far the score lies beyond the threshold, or 0: as a share of the way to the best possible
  /// value if there is one, and otherwise in the measure's own unit.
  double score;
};

struct PermutationTest {
  Scores scores;  ///< of the one pair
  /// (1 + the draws that are as close) / (1 + the draws); if `exact`, their plain share.
  double p_value;
  std::vector<double> null;
  Calibration calibration;
  bool exact;
};

/// Throws std::invalid_argument for a measure that ignores how rows are paired.
PermutationTest permutation_test(const Representation& x, const Representation& y,
                                 std::string_view measure = "cka",
                                 const Permutations& permutations = {}, double alpha = 0.05,
                                 const Options& options = {});

/// What the permutations of a grid leave. Those of parts of a grid can be joined: counts lie side
/// by side, and the extremes are the most extreme.
struct NullTally {
  std::vector<double> reached;  ///< for each score, the draws that are as close
  std::vector<double> defined;  ///< and those that have a value
  Table extremes;               ///< for each measure and draw, the closest score of the grid
  bool exact = false;
  double rounding = 0;  ///< within which a draw counts as equal to the observed score
};

/// Share `index` of `count` equal shares of some work.
struct Part {
  std::size_t index = 0;
  std::size_t count = 1;
};

/// `observed` is `Scores::values` of the same grid. Every column gets the same permutations.
NullTally tally_null(const std::vector<Layer>& rows, const std::vector<Layer>& columns,
                     const std::vector<std::string>& measures, const std::vector<double>& observed,
                     const Permutations& permutations, Part draws = {},
                     const Options& options = {});

/// Each is laid out as `Scores::values` is. NaN where a score is undefined or a test means nothing.
struct PValues {
  std::vector<double> each;
  std::vector<double> corrected;  ///< over a measure's whole grid, by the maximum statistic
};

PValues p_values(const std::vector<std::string>& measures, const std::vector<double>& observed,
                 const NullTally& tally);

/// From the tally of one score.
Calibration calibrate(std::string_view measure, double observed, const NullTally& tally,
                      double alpha);

/// Why a permutation test means nothing for a measure; empty if it does.
std::string why_untestable(std::string_view measure);

struct Resampling {
  std::size_t count = 200;
  std::uint64_t seed = 0;
  double level = 0.95;
};

struct Interval {
  Scores scores;  ///< X, and then any rival, against Y
  double score;   ///< with a rival, the difference
  double low;
  double high;
  double standard_error;
  std::size_t dropped;  ///< draws without a value
};

/// From subsets of four fifths of the rows, or of the groups, in which no row repeats. It covers
/// the expected score at this number of rows, and so removes no bias.
Interval interval(const Representation& x, const Representation& y,
                  std::string_view measure = "cka", const std::optional<Representation>& rival = {},
                  const Resampling& resampling = {}, const Options& options = {});

}  // namespace similis
