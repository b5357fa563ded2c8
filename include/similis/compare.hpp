// Scoring pairs of representations. Invalid input throws std::invalid_argument; a score that the
// mathematics leaves undefined is NaN.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <similis/errors.hpp>
#include <similis/options.hpp>
#include <similis/representation.hpp>
#include <similis/scores.hpp>

namespace similis {

/// What a measure needs for a pair of inputs.
struct Cost {
  const char* route;  ///< how it is computed, in words
  double bytes;       ///< the least memory beyond the inputs; more may make it faster
  double operations;  ///< about how many multiplications
};

struct Plan {
  std::string measure;
  /// The route and bytes are those of the most demanding pair; the operations add up all pairs.
  Cost cost;
  std::string refusal;  ///< why it does not fit the memory limit; empty if it does
};

/// What `pairwise` would do for inputs of these shapes. Work that pairs share is counted for each.
/// Without `columns`, the rows' inputs are compared with each other.
std::vector<Plan> plan(const std::vector<Shape>& rows, const std::vector<Shape>& columns,
                       const std::vector<std::string>& measures, const Options& options = {});

/// The score of one pair under one measure.
double compare(const Representation& x, const Representation& y, std::string_view measure = "cka",
               const Options& options = {});
double compare(const MatrixView& x, const MatrixView& y, std::string_view measure = "cka",
               const Options& options = {});

/// Every row layer (as X) against every column layer (as Y), under every measure.
/// Pass one list twice for all of its pairs; a symmetric measure then scores each pair once.
/// The name "all" stands for one default of each family that is meant for these inputs.
Scores pairwise(const std::vector<Layer>& rows, const std::vector<Layer>& columns,
                const std::vector<std::string>& measures, const Options& options = {});

/// The same with only `Scores::causes`, and no `undefined` or `cautions`. Those repeat a sentence
/// for each cell, which for thousands of inputs takes far more than the memory limit.
Scores pairwise_by_cause(const std::vector<Layer>& rows, const std::vector<Layer>& columns,
                         const std::vector<std::string>& measures, const Options& options = {});

/// A score with what lies behind it, such as canonical correlations, a rotation or a matching.
Details details(const Representation& x, const Representation& y, std::string_view measure,
                const Options& options = {});

}  // namespace similis
