// Noise ceilings from repeated stimuli, and the scores of a regression as shares of them.
#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include <similis/matrix_view.hpp>
#include <similis/options.hpp>
#include <similis/table.hpp>

namespace similis::encoding {

struct Averages {
  /// A row for each stimulus. NaN where a target has no trial of it.
  Table means;
  /// For each target, the share of the variance of its means that is not noise, from 0 to 1. NaN if
  /// the means are all equal, or no stimulus is repeated.
  std::vector<double> reliabilities;
};

/// `trials` has a column for each target, with NaN for a missing value. `stimuli` says which of
/// `count` stimuli each of its rows is a response to. Stimuli may have different numbers of trials.
Averages average_repeats(const MatrixView& trials, const std::vector<std::size_t>& stimuli,
                         std::size_t count, const Options& options = {});

struct Normalised {
  std::vector<double> ceilings;  ///< what a perfect model would score on each target
  std::vector<double> targets;   ///< each score over its ceiling; NaN for a target that is left out
  double score;                  ///< their mean, or their median if the measure says so
};

/// `scores` are the part "targets" of the measure's `details` on the means. A target whose
/// reliability is 0 or below `least_reliability` is left out. Throws unless the measure scores each
/// target, as it was given, on held-out rows.
Normalised normalise(std::string_view measure, const std::vector<double>& scores,
                     const std::vector<double>& reliabilities, double least_reliability);

}  // namespace similis::encoding
