// Fills the table from the BLAS and LAPACK that the program is linked with.
#include <dlfcn.h>

#include "linalg/blas_table.hpp"

extern "C" {
#define SIMILIS_DECLARE_SYMBOL(name) void name##_();
SIMILIS_BLAS_ROUTINES(SIMILIS_DECLARE_SYMBOL)
}

namespace similis {
namespace {

std::function<void()> hold_openblas_at_one_thread() {
  static auto* const get = reinterpret_cast<int (*)()>(dlsym(RTLD_DEFAULT, "openblas_get_num_threads"));
  static auto* const set =
      reinterpret_cast<void (*)(int)>(dlsym(RTLD_DEFAULT, "openblas_set_num_threads"));
  if (get == nullptr || set == nullptr) return [] {};
  const int threads = get();
  set(1);
  return [threads] { set(threads); };
}

}  // namespace

const BlasTable& blas_table() {
#define SIMILIS_NAME_SYMBOL(name) name##_,
  static const BlasTable table = {SIMILIS_BLAS_ROUTINES(SIMILIS_NAME_SYMBOL)
                                      hold_openblas_at_one_thread};
  return table;
}

}  // namespace similis
