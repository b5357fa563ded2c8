// Permutation tests and confidence intervals for any measure.
//
// Every draw follows from the seed and its own number, so results do not depend on the threads.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include <similis/compare.hpp>
#include <similis/table.hpp>

namespace similis {

/// The rows of Y are permuted, within `Options::groups` if there are any. If no more than `count`
/// permutations exist, all are taken.
struct Permutations {
  std::size_t count = 999;
  std::uint64_t seed = 0;
};

/// A score corrected for what chance alone would give.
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
  std::vector<double> null;  ///< the score of each draw
  Calibration calibration;
  bool exact;  ///< whether the draws are all the permutations that exist
};

/// Throws std::invalid_argument for a measure that ignores how rows are paired.
PermutationTest permutation_test(const Representation& x, const Representation& y,
                                 std::string_view measure = "cka",
                                 const Permutations& permutations = {}, double alpha = 0.05,
                                 const Options& options = {});

// The steps of a permutation test, for callers that cut a grid into blocks or share out its draws:
// `tally_null` for each piece, `join_tally` to add them up, then `conclude_grid` or
// `conclude_pair`.

/// Throws std::invalid_argument if the measure cannot be tested, or alpha is not between 0 and 1.
/// Calling it first saves the draws of a test that `conclude_pair` would refuse.
void check_pair_test(std::string_view measure, double alpha);

/// The counts and extremes of a grid's permutations, from which its p-values follow.
struct NullTally {
  std::vector<double> reached;  ///< for each score, how many draws are at least as close
  std::vector<double> defined;  ///< for each score, how many draws have a value
  Table extremes;               ///< for each measure and draw, the closest score of the grid
  bool exact = false;           ///< whether the draws are all the permutations that exist
  double rounding = 0;          ///< a draw this near to the observed score counts as equal to it
};

/// Share `index` of `count` equal shares of some work.
struct Part {
  std::size_t index = 0;
  std::size_t count = 1;
};

/// Runs the permutations of a grid, or the share `draws` of them.
/// `observed` is `Scores::values` of the same grid. Every column gets the same permutations.
NullTally tally_null(const std::vector<Layer>& rows, const std::vector<Layer>& columns,
                     const std::vector<std::string>& measures, const std::vector<double>& observed,
                     const Permutations& permutations, Part draws = {},
                     const Options& options = {});

/// Where a block of rows and columns lies within a grid.
struct BlockPlace {
  Shape grid;
  Shape block;
  std::size_t row = 0;     ///< the grid's row at which the block starts
  std::size_t column = 0;  ///< the grid's column at which the block starts
};

/// Adds the tally of a block, or of a share of its draws, to that of the whole grid, which starts
/// as `NullTally{}`. The order in which pieces are joined does not matter.
void join_tally(NullTally& whole, const NullTally& piece, const std::vector<std::string>& measures,
                const BlockPlace& place);

/// Both vectors are laid out like `Scores::values`. A p-value is NaN where the score is undefined
/// or the measure cannot be tested.
struct PValues {
  std::vector<double> each;
  std::vector<double> corrected;  ///< over a measure's whole grid, by the maximum statistic
};

PValues p_values(const std::vector<std::string>& measures, const std::vector<double>& observed,
                 const NullTally& tally);

struct GridTest {
  PValues p_values;
  std::size_t permutations;
  std::vector<Cause> causes;  ///< one for each measure that cannot be tested
};

/// The test of every score of a grid with this many rows and columns.
GridTest conclude_grid(const std::vector<std::string>& measures, Shape grid,
                       std::span<const double> observed, const NullTally& tally);

/// The members mean what those of `PermutationTest` do.
struct PairTest {
  double p_value;
  std::vector<double> null;
  Calibration calibration;
  bool exact;
};

/// The test of one pair under one measure, from the tally of that one score.
PairTest conclude_pair(std::string_view measure, double observed, NullTally tally, double alpha);

/// The critical value and the calibrated score, from the tally of one score.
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
  Scores scores;  ///< a row for X and one for any rival, each against Y
  double score;   ///< with a rival, the score of X less that of the rival
  double low;
  double high;
  double standard_error;
  std::size_t dropped;  ///< draws without a value
};

/// A confidence interval from subsets of four fifths of the rows, or of the groups, drawn without
/// replacement. It covers the expected score at this number of rows, and so removes no bias.
/// A difference that shuffled rows would largely give too earns a caution.
Interval interval(const Representation& x, const Representation& y,
                  std::string_view measure = "cka", const std::optional<Representation>& rival = {},
                  const Resampling& resampling = {}, const Options& options = {});

}  // namespace similis
