// The checks that every input passes once, so that inner code can trust it.
#pragma once

#include <string>

#include "representation/cached_matrix.hpp"

namespace similis {

/// What is wrong with an input, as the rest of a sentence that starts with its name; empty if
/// nothing is.
struct FindFault {
  [[nodiscard]] static std::string compute(const CachedMatrix& input, const Context& context);
  bool operator==(const FindFault&) const = default;
};

}  // namespace similis
