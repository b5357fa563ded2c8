#include "linalg/lapack.hpp"

#include <bit>
#include <cstdint>
#include <type_traits>
#include <vector>

#include "linalg/blas_table.hpp"
#include "support/text.hpp"

// Fortran stores columns, so it sees each of our matrices transposed, and the other triangle.

namespace similis {
namespace {

// A library reads 32 or 64 bits, depending on how it was built. A little-endian 64-bit integer
// that fits into 32 bits is right for both.
static_assert(std::endian::native == std::endian::little);
using Integer = std::int64_t;

Integer fortran_argument(size_t size) {
  if (size > INT32_MAX) refuse("a dimension of ", size, " is beyond the 32-bit sizes of BLAS");
  return static_cast<Integer>(size);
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
  reinterpret_cast<Signature>(routine)(address_of(fortran_argument(arguments))..., 1, 1, 1, 1);
}

}  // namespace

void transpose_times(Dense<const double> a, Dense<const double> b, double* out) {
  call_fortran(blas_table().dgemm, 'N', 'T', b.columns, a.columns, a.rows, 1.0, b.data, b.stride,
               a.data, a.stride, 0.0, out, b.columns);
}

void extend_qr(double* triangle, Dense<double> rows) {
  const size_t width = rows.rows;
  const size_t block = std::min<size_t>(width, 32);
  std::vector<double> reflectors(block * width);
  std::vector<double> work(block * width);
  Integer status = 0;  // reports only invalid arguments
  call_fortran(blas_table().dtpqrt, rows.columns, width, size_t{0}, block, triangle, width,
               rows.data, rows.stride, reflectors.data(), block, work.data(), &status);
}

}  // namespace similis
