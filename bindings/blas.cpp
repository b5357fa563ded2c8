// Fills the BLAS table from SciPy, so that the wheel bundles no BLAS of its own.
#include <atomic>

#include "bindings.hpp"
#include "linalg/blas_table.hpp"

namespace similis {
namespace python {
namespace {

BlasTable::Routine find_routine(const nb::dict& capsules, const char* name) {
  const auto capsule = nb::cast<nb::capsule>(capsules[name]);
  return reinterpret_cast<BlasTable::Routine>(capsule.data());
}

/// Calls a function of similis._blas from any thread. A Ctrl-C that lands inside it is put off
/// until the next checkpoint, because the thread count must be restored whatever happens.
void call_blas_module(const char* function) {
  const nb::gil_scoped_acquire gil;
  bool interrupted = false;
  while (true) {
    try {
      nb::module_::import_("similis._blas").attr(function)();
      break;
    } catch (nb::python_error& error) {
      if (error.matches(PyExc_KeyboardInterrupt)) {
        interrupted = true;
        continue;
      }
      error.discard_as_unraisable(function);
      break;
    }
  }
  if (interrupted) PyErr_SetInterrupt();
}

template <class Function>
Function* function_at(nb::handle address) {
  return reinterpret_cast<Function*>(PyLong_AsVoidPtr(address.ptr()));
}

/// It runs in the pool's threads around each routine, so it must not need the GIL.
std::function<int(int)> find_own_limit(const nb::module_& blas) {
  const nb::object addresses = blas.attr("per_thread_functions")();
  auto* const swap_mkl = function_at<int(int)>(addresses[0]);
  auto* const get_openmp = function_at<int()>(addresses[1]);
  auto* const set_openmp = function_at<void(int)>(addresses[2]);
  if (swap_mkl != nullptr) return swap_mkl;
  if (get_openmp == nullptr || set_openmp == nullptr) return {};
  return [get_openmp, set_openmp](int threads) {
    const int previous = get_openmp();
    set_openmp(threads);
    return previous;
  };
}

/// Importing SciPy takes longer than most kernel measures do, so it waits until it is needed. The
/// GIL is the only lock, and an import may release it, so two threads may both fill a table.
const BlasTable* load_table() {
  const nb::gil_scoped_acquire gil;
  const auto blas = nb::module_::import_("similis._blas");
  const auto capsules = nb::cast<nb::dict>(blas.attr("routines")());
  auto table = std::make_unique<BlasTable>();
#define SIMILIS_FIND_ROUTINE(name) table->name = find_routine(capsules, #name);
  SIMILIS_BLAS_ROUTINES(SIMILIS_FIND_ROUTINE)
  table->hold_at_one_thread = [] {
    call_blas_module("hold_at_one_thread");
    return [] { call_blas_module("restore_threads"); };
  };
  table->swap_own_limit = find_own_limit(blas);
  return table.release();
}

}  // namespace
}  // namespace python

const BlasTable& blas_table() {
  static std::atomic<const BlasTable*> table = nullptr;
  if (table.load() == nullptr) table = python::load_table();
  return *table.load();
}

}  // namespace similis
