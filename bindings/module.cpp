// The entry point of the extension module similis._core.
#include "bindings.hpp"

namespace {

constexpr const char* kSimdLevelDoc = R"(Name the vector instructions that similis uses here.

SIMD instructions work on several numbers at once. similis holds its inner loops in several
versions, and takes the fastest that the processor can run. To choose another, set the
environment variable `SIMILIS_SIMD` to its name before Python starts. The level changes the speed,
and can change the last digits of a score, so give it when you report a timing or a fault.

Returns:
    "avx512" or "avx2" on x86-64, "neon" on Arm, or "baseline", which runs everywhere.

Raises:
    ValueError: If `SIMILIS_SIMD` names a level that this processor cannot run.

Examples:
    >>> import similis
    >>> similis.simd_level() in ("baseline", "avx2", "avx512", "neon")
    True)";

}  // namespace

NB_MODULE(_core, module) {
  using namespace similis::python;
  // Objects that a program still holds when it exits are no fault to report to its user.
  nb::set_leak_warnings(false);
  module.doc() = "The compiled core of similis.";
  module.def("version", similis::version);
  module.def("simd_level", similis::simd_level, kSimdLevelDoc);
  bind_errors(module);
  bind_options(module);
  bind_compare(module);
  bind_plots(module);
  bind_describe(module);
  bind_catalog(module);
  bind_identify(module);
  bind_scale(module);
  bind_encoding(module);
  bind_rdm(module);
  bind_rdm_regression(module);
  bind_permutation(module);
  bind_interval(module);
  bind_rdm_inference(module);
  bind_searchlight(module);
  bind_group(module);
}
