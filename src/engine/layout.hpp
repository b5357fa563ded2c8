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

  [[nodiscard]] size_t input_of_row(size_t row) const { return input_of_layer_[row]; }
  [[nodiscard]] size_t input_of_column(size_t column) const {
    return input_of_layer_[rows_.size() + column];
  }

  /// Whether some input is both a row and a column.
  [[nodiscard]] bool overlaps() const { return overlaps_; }

  /// Whether the columns are the rows' inputs, in the same order.
  [[nodiscard]] bool is_square() const;

  struct Pairing {
    Grid grid;                         ///< of the block's inputs alone
    std::vector<size_t> input_of;      ///< for each of those, its position in `inputs()`
    std::vector<size_t> pair_of_cell;  ///< row after row
  };
  /// The pairs of a block of the table. With `symmetric`, a pair and its mirror image are one.
  [[nodiscard]] Pairing pairing(Block block, bool reverse, bool symmetric) const;

 private:
  const std::vector<Layer>& rows_;
  const std::vector<Layer>& columns_;
  std::vector<CachedMatrixPtr> inputs_;
  std::vector<size_t> input_of_layer_;  ///< the rows, then the columns
  bool overlaps_ = false;
};

}  // namespace similis
