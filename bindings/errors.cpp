// The Python exceptions that the core's errors become.
#include "bindings.hpp"

namespace similis::python {
namespace {

constexpr const char* kMemoryLimitDoc = R"(A computation does not fit into the memory limit.

The limit is what a call may use beyond its inputs. You set it with `memory_limit`, and by default
it is half of the memory that is available. The message says how much is needed. Raise the limit,
compare fewer inputs or rows at a time, or choose a measure that needs less. `plan` tells you
beforehand. This is a kind of `MemoryError`.

Examples:
    >>> import numpy as np
    >>> import similis
    >>> X = np.random.default_rng(0).normal(size=(2000, 10))
    >>> try:  # ranking the 2 million distances between the rows takes more than 1 MB
    ...     similis.compare(X, X**2, "rsa", memory_limit="1MB")
    ... except similis.MemoryLimitError as error:
    ...     print("the memory limit is 1 MB" in str(error))
    True)";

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
  error.attr("__doc__") = kMemoryLimitDoc;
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
