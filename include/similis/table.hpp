// A dense matrix that owns its numbers.
#pragma once

#include <vector>

#include <similis/matrix_view.hpp>

namespace similis {

struct Table {
  std::size_t rows = 0;
  std::size_t columns = 0;
  std::vector<double> values;  ///< row after row

  [[nodiscard]] double at(std::size_t row, std::size_t column) const {
    return values.at(row * columns + column);
  }
  [[nodiscard]] MatrixView view() const { return {values.data(), rows, columns}; }
};

}  // namespace similis
