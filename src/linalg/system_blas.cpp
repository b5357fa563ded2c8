// Fills the table from the BLAS and LAPACK that the program is linked with.
#include "linalg/blas_table.hpp"
#include "support/platform.hpp"

// Each takes two steps, so that the prefix is expanded first.
#define SIMILIS_PASTE(prefix, name) prefix##name##_
#define SIMILIS_SYMBOL(prefix, name) SIMILIS_PASTE(prefix, name)
#define SIMILIS_QUOTE(text) #text
#define SIMILIS_TEXT(text) SIMILIS_QUOTE(text)

extern "C" {
#define SIMILIS_DECLARE_SYMBOL(name) void SIMILIS_SYMBOL(SIMILIS_LAPACK_PREFIX, name)();
SIMILIS_BLAS_ROUTINES(SIMILIS_DECLARE_SYMBOL)
}

namespace similis {
namespace {

std::function<void()> hold_openblas_at_one_thread() {
  static auto* const get = reinterpret_cast<int (*)()>(
      platform::find_function(SIMILIS_TEXT(SIMILIS_LAPACK_PREFIX) "openblas_get_num_threads"));
  static auto* const set = reinterpret_cast<void (*)(int)>(
      platform::find_function(SIMILIS_TEXT(SIMILIS_LAPACK_PREFIX) "openblas_set_num_threads"));
  if (get == nullptr || set == nullptr) return [] {};
  const int threads = get();
  set(1);
  return [threads] { set(threads); };
}

BlasTable linked_table() {
  BlasTable table;
#define SIMILIS_TAKE_SYMBOL(name) table.name = SIMILIS_SYMBOL(SIMILIS_LAPACK_PREFIX, name);
  SIMILIS_BLAS_ROUTINES(SIMILIS_TAKE_SYMBOL)
  table.hold_at_one_thread = hold_openblas_at_one_thread;
  return table;
}

}  // namespace

const BlasTable& blas_table() {
  static const BlasTable table = linked_table();
  return table;
}

}  // namespace similis
