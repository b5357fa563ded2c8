// The BLAS and LAPACK routines in use, as one table of function pointers.
#pragma once

#include <functional>

namespace similis {

// clang-format off
#define SIMILIS_BLAS_ROUTINES(ROUTINE) \
  ROUTINE(dgeev) \
  ROUTINE(dgemm) ROUTINE(dtpqrt) ROUTINE(dpotrf) ROUTINE(dpocon) ROUTINE(dpotri) \
  ROUTINE(dpotrs) ROUTINE(dsyrk) ROUTINE(dsyevd) ROUTINE(dgesdd) ROUTINE(dgesvd) \
  ROUTINE(dsytrd) ROUTINE(dsterf) ROUTINE(dtrsm) ROUTINE(strsm) ROUTINE(sormtr) ROUTINE(sgemm)
// clang-format on

struct BlasTable {
  /// Fortran calling convention; lapack.cpp supplies the signatures.
  using Routine = void (*)();
#define SIMILIS_DECLARE_ROUTINE(name) Routine name = nullptr;
  SIMILIS_BLAS_ROUTINES(SIMILIS_DECLARE_ROUTINE)
#undef SIMILIS_DECLARE_ROUTINE

  /// Holds the library at one thread, and returns what undoes that.
  std::function<std::function<void()>()> hold_at_one_thread;
  /// Sets the calling thread's limit and returns the one before. Empty unless the library keeps a
  /// limit for each thread.
  std::function<int(int)> swap_own_limit;
};

/// Defined by whoever links the core: system_blas.cpp for C++ programs, the bindings for Python.
const BlasTable& blas_table();

}  // namespace similis
