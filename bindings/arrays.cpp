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
  throw nb::type_error("unsupported element type");
}

}  // namespace

MatrixView view_of(const Matrix& matrix) {
  return {matrix.data(), element_of(matrix.dtype()), matrix.shape(0), matrix.shape(1), matrix.stride(0), matrix.stride(1)};
}

nb::ndarray<nb::numpy, double> to_numpy(std::vector<double> values, std::initializer_list<size_t> shape) {
  auto owned = std::make_unique<std::vector<double>>(std::move(values));
  const nb::capsule owner(owned.get(), [](void* vector) noexcept { delete static_cast<std::vector<double>*>(vector); });
  return {owned.release()->data(), shape, owner};
}

}  // namespace similis::python
