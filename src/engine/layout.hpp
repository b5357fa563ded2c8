// The distinct inputs and pairs behind a table of rows and columns.
#pragma once

#include <similis/compare.hpp>

#include "representation/grid.hpp"

namespace similis {

class Layout {
 public:
  Layout(const std::vector<Layer>& rows, const std::vector<Layer>& columns);

  [[nodiscard]] const std::vector<Layer>& rows() const { return rows_; }
  [[nodiscard]] const std::vector<Layer>& columns() const { return columns_; }

  /// An input that is listed several times appears once.
  [[nodiscard]] const std::vector<CachedMatrixPtr>& inputs() const { return inputs_; }

  /// How messages name an input, such as "input 'fc1'".
  [[nodiscard]] std::string name(size_t input) const;

  /// Whether some input is both a row and a column.
  [[nodiscard]] bool overlaps() const { return overlaps_; }

  struct Pairing {
    std::vector<Pair> pairs;
    std::vector<size_t> pair_of_cell;  ///< row after row
  };
  /// With `symmetric`, a pair and its mirror image are one.
  [[nodiscard]] Pairing pairing(bool reverse, bool symmetric) const;

 private:
  const std::vector<Layer>& rows_;
  const std::vector<Layer>& columns_;
  std::vector<CachedMatrixPtr> inputs_;
  std::vector<size_t> input_of_layer_;  ///< the rows, then the columns
  bool overlaps_ = false;
};

}  // namespace similis
