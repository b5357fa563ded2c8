// The checks that every input passes once, so that inner code can trust it.
#pragma once

#include <string>

#include <similis/errors.hpp>

#include "representation/cached_matrix.hpp"

namespace similis {

/// What is wrong with an input.
struct Fault {
  std::string text;  ///< the rest of a sentence that starts with the input's name
  ErrorKind kind = ErrorKind::other;

  /// Whether nothing is wrong.
  [[nodiscard]] bool empty() const { return text.empty(); }
};

/// The reduction that looks for a fault, so that an input is checked only once.
struct FindFault {
  [[nodiscard]] static Fault compute(const CachedMatrix& input, const Context& context);
  bool operator==(const FindFault&) const = default;
};

}  // namespace similis
