// Error bars for every score of a grid, and a test of which of two models is closer to a target.
//
// Both rest on the subsets of `interval`. All cells share each subset.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include <similis/inference.hpp>

namespace similis {

/// Each vector is laid out like `Scores::values`, with NaN where there is no interval.
struct GridIntervals {
  /// Its remarks are given as `causes` alone. One marks the scores that some subsets lack.
  Scores scores;
  std::vector<double> low;
  std::vector<double> high;
  std::vector<double> standard_errors;
};

/// What `interval` gives for each cell, at the cost of one grid for each subset.
GridIntervals grid_intervals(const std::vector<Layer>& rows, const std::vector<Layer>& columns,
                             const std::vector<std::string>& measures,
                             const Resampling& resampling = {}, const Options& options = {});

/// The closest score of the first model, less that of the second. `scores` has a row for each layer
/// of the first, then for each of the second.
struct CloserTest : Interval {
  /// One-sided, for "the first is closer". It allows for the choice of both models' best layers.
  double p_value = 1;
  std::size_t first_cell = 0;  ///< of `scores.values`
  std::size_t second_cell = 0;
};

/// Tests whether some layer of `first` is closer to `target` than every layer of `second` is.
CloserTest closer(const std::vector<Layer>& first, const std::vector<Layer>& second,
                  const std::vector<Layer>& target, std::string_view measure = "cka",
                  const Resampling& resampling = {}, const Options& options = {});

}  // namespace similis
