// Building messages, and throwing them to reject invalid input.
#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

#include <similis/errors.hpp>

namespace similis {

/// The shortest spelling that reads back as `value`: 1, 0.5, 1e-6.
std::string spell_number(double value);

std::string spell_bytes(double bytes);

std::string join(const std::vector<std::string>& parts, std::string_view separator);

template <class... Parts>
std::string concat(const Parts&... parts) {
  std::string text;
  const auto append = [&text]<class Part>(const Part& part) {
    if constexpr (std::is_floating_point_v<Part>) {
      text += spell_number(part);
    } else if constexpr (std::is_integral_v<Part>) {
      text += std::to_string(part);
    } else {
      text += part;
    }
  };
  (append(parts), ...);
  return text;
}

/// Rejects invalid input.
template <class... Parts>
[[noreturn]] void refuse(const Parts&... parts) {
  throw std::invalid_argument(concat(parts...));
}

/// Rejects invalid input with an error that says its kind.
template <class... Parts>
[[noreturn]] void refuse_as(ErrorKind kind, const Parts&... parts) {
  throw InputError(kind, concat(parts...));
}

}  // namespace similis
