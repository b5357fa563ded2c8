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

template <class T>
void transpose_times(Dense<const T> a, Dense<const T> b, T* out) {
  const auto gemm = std::is_same_v<T, float> ? blas_table().sgemm : blas_table().dgemm;
  call_fortran(gemm, 'N', 'T', b.columns, a.columns, a.rows, T{1}, b.data, b.stride, a.data,
               a.stride, T{0}, out, b.columns);
}

template <class T>
void transpose_times_itself(Dense<const T> a, T* out) {
  const auto syrk = std::is_same_v<T, float> ? blas_table().ssyrk : blas_table().dsyrk;
  call_fortran(syrk, 'L', 'N', a.columns, a.rows, T{1}, a.data, a.stride, T{0}, out, a.columns);
}

template void transpose_times(Dense<const float>, Dense<const float>, float*);
template void transpose_times(Dense<const double>, Dense<const double>, double*);
template void transpose_times_itself(Dense<const float>, float*);
template void transpose_times_itself(Dense<const double>, double*);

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
