// The best one-to-one matching of rows and columns.
#pragma once

#include "linalg/matrix.hpp"

namespace similis {

inline constexpr std::ptrdiff_t kUnmatched = -1;

struct Assignment {
  std::vector<std::ptrdiff_t> column_of_row;  ///< every line of the shorter side is matched
  double total = 0;
};

/// The matching with the largest total of finite gains, by shortest augmenting paths (Jonker and
/// Volgenant, 1987).
Assignment best_assignment(const Matrix& gains, const Context& context);

}  // namespace similis
