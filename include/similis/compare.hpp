// Scoring pairs of representations. Invalid input throws std::invalid_argument; a score that the
// mathematics leaves undefined is NaN.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <similis/options.hpp>
#include <similis/representation.hpp>
#include <similis/scores.hpp>

namespace similis {

struct Layer {
  std::string label;
  Representation representation;
};

double compare(const Representation& x, const Representation& y, std::string_view measure = "cka",
               const Options& options = {});
double compare(const MatrixView& x, const MatrixView& y, std::string_view measure = "cka",
               const Options& options = {});

/// Every row layer (as X) against every column layer (as Y), under every measure.
/// Pass one list twice for all of its pairs; a symmetric measure then scores each pair once.
/// The name "all" stands for one default of each family that takes these inputs.
Scores pairwise(const std::vector<Layer>& rows, const std::vector<Layer>& columns,
                const std::vector<std::string>& measures, const Options& options = {});

/// A score with what lies behind it, such as canonical correlations, a rotation or a matching.
Details details(const Representation& x, const Representation& y, std::string_view measure,
                const Options& options = {});

}  // namespace similis
