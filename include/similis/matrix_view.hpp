// A read-only view of a matrix in the caller's memory, of any element type and layout.
#pragma once

#include <bit>
#include <cstddef>
#include <type_traits>

namespace similis {

// clang-format off
enum class Element {
  int8, int16, int32, int64,
  uint8, uint16, uint32, uint64,
  float16, bfloat16, float32, float64,
};
// clang-format on

template <class T>
constexpr Element element_of() {
  static_assert(std::is_arithmetic_v<T> && sizeof(T) <= 8, "unsupported element type");
  if constexpr (std::is_floating_point_v<T>) {
    return sizeof(T) == 4 ? Element::float32 : Element::float64;
  } else {
    const Element narrowest = std::is_signed_v<T> ? Element::int8 : Element::uint8;
    return static_cast<Element>(static_cast<int>(narrowest) + std::countr_zero(sizeof(T)));
  }
}

struct Shape {
  std::size_t rows;
  std::size_t columns;
  bool operator==(const Shape&) const = default;
};

/// Rows are samples. Strides count elements, and may be negative or zero.
struct MatrixView {
  MatrixView(const void* data, Element element, std::size_t rows, std::size_t columns,
             std::ptrdiff_t row_stride, std::ptrdiff_t column_stride)
      : data(data),
        element(element),
        rows(rows),
        columns(columns),
        row_stride(row_stride),
        column_stride(column_stride) {}

  /// A dense matrix, stored row after row.
  template <class T>
  MatrixView(const T* data, std::size_t rows, std::size_t columns)
      : MatrixView(data, element_of<T>(), rows, columns, static_cast<std::ptrdiff_t>(columns), 1) {}

  [[nodiscard]] MatrixView transposed() const {
    return {data, element, columns, rows, column_stride, row_stride};
  }

  const void* data;
  Element element;
  std::size_t rows;
  std::size_t columns;
  std::ptrdiff_t row_stride;
  std::ptrdiff_t column_stride;
};

}  // namespace similis
