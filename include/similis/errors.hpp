// The error for invalid input that a caller may want to tell apart, without reading its message.
#pragma once

#include <stdexcept>
#include <string>

namespace similis {

enum class ErrorKind {
  other,
  missing_values,      ///< an input holds NaN
  rows_transposed,     ///< an input on the first side seems to have its samples in columns
  columns_transposed,  ///< an input on the second side seems to have its samples in columns
};

/// All invalid input throws std::invalid_argument. Where the fault may have a kind, it is this one.
class InputError : public std::invalid_argument {
 public:
  InputError(ErrorKind kind, const std::string& message)
      : std::invalid_argument(message), kind_(kind) {}

  [[nodiscard]] ErrorKind kind() const { return kind_; }

 private:
  ErrorKind kind_;
};

}  // namespace similis
