// Arrays, from and to Python.
#include "bindings.hpp"

namespace similis::python {
namespace {

Element element_of(nb::dlpack::dtype type) {
  using Code = nb::dlpack::dtype_code;
  const auto widened = [&](Element narrowest) {
    return static_cast<Element>(static_cast<int>(narrowest) + std::countr_zero(type.bits / 8U));
  };
  const auto code = static_cast<Code>(type.code);
  if (code == Code::Int) return widened(Element::int8);
  if (code == Code::UInt || code == Code::Bool) return widened(Element::uint8);
  if (code == Code::Float && type.bits == 16) return Element::float16;
  if (code == Code::Float && type.bits == 32) return Element::float32;
  if (code == Code::Float && type.bits == 64) return Element::float64;
  throw nb::type_error("an array must hold booleans, integers, or floats of 16, 32 or 64 bits");
}

}  // namespace

MatrixView view_of(const Matrix& matrix) {
  return {matrix.data(),   element_of(matrix.dtype()), matrix.shape(0),
          matrix.shape(1), matrix.stride(0),           matrix.stride(1)};
}

BufferView::BufferView(nb::handle array) {
  if (PyObject_GetBuffer(array.ptr(), &buffer_, PyBUF_RECORDS_RO) != 0) {
    PyErr_Clear();
    return;
  }
  // A bare letter means native byte order and alignment.
  const std::string_view format = buffer_.format;
  if (buffer_.ndim != 2 || (format != "d" && format != "f")) return;
  matrix_.emplace(buffer_.buf, format == "d" ? Element::float64 : Element::float32,
                  buffer_.shape[0], buffer_.shape[1], buffer_.strides[0] / buffer_.itemsize,
                  buffer_.strides[1] / buffer_.itemsize);
}

Array to_numpy(std::vector<double> values, const std::vector<size_t>& shape) {
  auto owned = std::make_unique<std::vector<double>>(std::move(values));
  const nb::capsule owner(
      owned.get(), [](void* vector) noexcept { delete static_cast<std::vector<double>*>(vector); });
  return {owned.release()->data(), shape.size(), shape.data(), owner};
}

}  // namespace similis::python
