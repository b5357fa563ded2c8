// The entry point of the extension module similis._core.
#include "bindings.hpp"

NB_MODULE(_core, module) {
  using namespace similis::python;
  // Objects that a program still holds when it exits are no fault to report to its user.
  nb::set_leak_warnings(false);
  module.doc() = "The compiled core of similis.";
  module.def("version", similis::version);
  module.def("simd_level", similis::simd_level,
             "The instruction set in use: baseline, avx2, avx512 or neon.");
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
