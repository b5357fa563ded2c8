// The result of a grid of comparisons.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace similis {

enum class RemarkKind {
  caution,      ///< the value is right, but easy to misread
  trivial,      ///< a caution that any data of this rank would give the same score
  untestable,   ///< a caution that a permutation test means nothing for the measure
  undefined,    ///< the reason why the value is NaN
  biased,       ///< a caution that the value is at least 0.2 above an unbiased estimate
  very_biased,  ///< the same, by at least 0.3
  dominated,    ///< a caution that a few rows or features of an input decide the value
  chance,       ///< a caution that unrelated inputs would differ in the same way
};

/// A sentence about one cell of a grid.
struct Remark {
  std::size_t measure;
  std::size_t row;
  std::size_t column;
  std::string text;
  bool trivial = false;  ///< whether `kind` is `RemarkKind::trivial`
  RemarkKind kind = trivial ? RemarkKind::trivial : RemarkKind::caution;
};

/// A sentence, with all the cells of one measure's grid of which it is said.
struct Cause {
  std::size_t measure;
  RemarkKind kind;
  std::string text;
  std::vector<std::uint32_t> cells;  ///< row · columns + column, in ascending order
};

struct Scores {
  std::vector<std::string> measures;  ///< canonical names
  std::vector<std::string> rows;
  std::vector<std::string> columns;
  std::vector<double> values;      ///< by measure, then row, then column; NaN where undefined
  std::vector<Remark> undefined;   ///< why each NaN is one
  std::vector<Remark> cautions;    ///< values that are right but easy to misread
  std::vector<Cause> causes = {};  ///< what both lists say, once for each cause

  [[nodiscard]] double at(std::size_t measure, std::size_t row, std::size_t column) const {
    return values.at((measure * rows.size() + row) * columns.size() + column);
  }
};

/// An array that a score was computed from, such as its canonical correlations.
struct Detail {
  std::string name;
  std::string meaning;
  std::vector<std::size_t> shape;
  std::vector<double> values;  ///< row after row
  bool integers = false;       ///< whether the values are positions of rows or columns
};

struct Details {
  Scores scores;  ///< of the one pair
  /// Empty if the score is undefined, or the measure has nothing to show.
  std::vector<Detail> parts;
};

}  // namespace similis
