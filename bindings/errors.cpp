// The Python exceptions that the core's errors become.
#include "bindings.hpp"

namespace similis::python {
namespace {

void translate_input_error(const std::exception_ptr& thrown, void* python_type) {
  try {
    std::rethrow_exception(thrown);
  } catch (const InputError& error) {
    const nb::handle type(static_cast<PyObject*>(python_type));
    const nb::object instance = type(error.what());
    instance.attr("kind") = error.kind();
    PyErr_SetObject(type.ptr(), instance.ptr());
  }
}

}  // namespace

void bind_errors(nb::module_& module) {
  const nb::exception<MemoryLimitError> error(module, "MemoryLimitError", PyExc_MemoryError);
  nb::enum_<ErrorKind>(module, "ErrorKind")
      .value("other", ErrorKind::other)
      .value("missing_values", ErrorKind::missing_values)
      .value("rows_transposed", ErrorKind::rows_transposed)
      .value("columns_transposed", ErrorKind::columns_transposed);
  // `kind` is an ordinary attribute, so Python code can set it and pickle keeps it.
  const nb::handle type = PyErr_NewExceptionWithDoc(
      "similis._core.InputError", "Invalid input. `kind` says what is wrong with it.",
      PyExc_ValueError, nullptr);
  if (!type.is_valid()) throw nb::python_error();
  type.attr("kind") = ErrorKind::other;
  module.attr("InputError") = type;
  nb::register_exception_translator(translate_input_error, type.ptr());
}

}  // namespace similis::python
