// The names that a search tries. They come from the catalog and the families' declarations.
//
// A candidate stands for all the scorings that its own value fixes: `score` for the scale-free
// ones, and `distance=squared_euclidean` for its root too.
#pragma once

#include <set>
#include <tuple>

#include "measures/table.hpp"

namespace similis {

using Names = std::set<std::string>;

/// The names in the catalog, and the families' examples.
const Names& known_candidates();

/// The examples, as candidates.
const Names& example_candidates();

/// The examples that read a matrix as a series in time. They are in neither set above.
Names series_candidates();

/// Every name that differs from one of these by one choice or flag.
Names vary_choices(const Names& names);

Names vary_prep(const Names& names, const std::vector<std::string>& steps);

/// A name with one number left open.
struct NameTemplate {
  std::string before;
  std::string after;
  const Token* token;

  [[nodiscard]] std::string at(double value) const { return concat(before, value, after); }
  /// The values to try, in ascending order.
  [[nodiscard]] std::vector<double> grid() const;
  bool operator<(const NameTemplate& other) const {
    return std::tie(before, after) < std::tie(other.before, other.after);
  }
};

/// One for each number that is written in a name; with `unwritten`, also for those that could be.
std::set<NameTemplate> templates_of(const Names& names, bool unwritten);

/// A scoring that a function's output may be in, and the candidate's own value if it is.
struct Reading {
  std::string scoring;  ///< empty for the candidate as it is
  double value;
};

std::vector<Reading> readings(const NamedMeasure& candidate, double output);

MeasurePtr read_as(const NamedMeasure& candidate, const Reading& reading);

}  // namespace similis
