// Options, progress and Ctrl-C.
#include "bindings.hpp"

namespace similis::python {

Options interruptible(const Options& options, nb::handle progress) {
  Options polling = options;
  polling.progress = [progress](double done) {
    if (done == 1 && progress.is_none()) return;
    const nb::gil_scoped_acquire gil;
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    if (!progress.is_none()) progress(done);
  };
  return polling;
}

void bind_options(nb::module_& module) {
  nb::enum_<Precision>(module, "Precision")
      .value("auto", Precision::automatic)
      .value("float64", Precision::float64);
  nb::enum_<Route>(module, "Route")
      .value("auto", Route::automatic)
      .value("features", Route::features)
      .value("samples", Route::samples)
      .value("tiles", Route::tiles);
  nb::class_<Options>(module, "Options")
      .def(nb::init<size_t, Precision, size_t, Route>(), "threads"_a, "precision"_a,
           "memory_limit"_a, "route"_a)
      .def(
          "with_groups",
          [](Options options, std::vector<size_t> groups) {
            options.groups = std::move(groups);
            return options;
          },
          "groups"_a)
      .def(
          "with_controls",
          [](Options options, const Labelled& controls) {
            options.controls = layers_of(controls);
            return options;
          },
          "controls"_a, nb::keep_alive<0, 2>());
}

}  // namespace similis::python
