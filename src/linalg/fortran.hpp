// Calling a routine of the BLAS table.
#pragma once

#include <bit>
#include <cstdint>
#include <type_traits>

#include "linalg/blas_table.hpp"
#include "linalg/serial_blas.hpp"
#include "support/sizes.hpp"
#include "support/text.hpp"

namespace similis {

// A library reads 32 or 64 bits, depending on how it was built. A little-endian 64-bit integer
// that fits into 32 bits is right for both.
static_assert(std::endian::native == std::endian::little);
using FortranInteger = std::int64_t;

inline FortranInteger fortran_argument(size_t size) {
  if (size > INT32_MAX) refuse("a dimension of ", size, " is beyond the 32-bit sizes of BLAS");
  return static_cast<FortranInteger>(size);
}
template <class T>
T fortran_argument(T value) {
  return value;
}

template <class T>
const void* address_of(const T& value) {
  if constexpr (std::is_pointer_v<T>) {
    return value;
  } else {
    return &value;
  }
}

/// Passes everything by address, and then the hidden lengths of up to four one-letter options.
template <class... Arguments>
void call_fortran(BlasTable::Routine routine, Arguments... arguments) {
  using Signature = void (*)(decltype(address_of(arguments))..., size_t, size_t, size_t, size_t);
  const SerialRoutine serial;
  reinterpret_cast<Signature>(routine)(address_of(fortran_argument(arguments))..., 1, 1, 1, 1);
}

}  // namespace similis
