// Representations and the grid.
#include "bindings.hpp"

namespace similis::python {
namespace {

/// Keeps alive the array that the representation refers to.
struct HeldInput {
  Matrix array;
  Representation representation;
};

void hold_input(HeldInput* self, const Matrix& array, Kind kind, bool bfloat16, bool reused) {
  MatrixView view = view_of(array);
  if (bfloat16) view.element = Element::bfloat16;
  new (self)
      HeldInput{array, Representation::borrow(view, kind, reused ? Reuse::repeated : Reuse::once)};
}

using Labelled = std::vector<std::pair<std::string, const HeldInput*>>;

std::vector<Layer> layers_of(const Labelled& inputs) {
  std::vector<Layer> layers;
  for (const auto& [label, input] : inputs) layers.push_back({label, input->representation});
  return layers;
}

Scores run_pairwise(const Labelled& rows, const Labelled& columns,
                    const std::vector<std::string>& measures, const Options& options,
                    nb::handle progress) {
  const nb::gil_scoped_release released;
  return pairwise(layers_of(rows), layers_of(columns), measures, interruptible(options, progress));
}

/// The score, and the reason if it is undefined.
using Outcome = std::pair<double, std::string>;

Outcome run_compare(const Representation& x, const Representation& y, const std::string& measure,
                    const Options& options, nb::handle progress) {
  const nb::gil_scoped_release released;
  Options polling = interruptible(options, progress);
  polling.cautions = false;
  const Scores scores = pairwise({{"X", x}}, {{"Y", y}}, {measure}, polling);
  return {scores.values.front(), scores.undefined.empty() ? "" : scores.undefined.front().text};
}

Outcome compare_inputs(const HeldInput& x, const HeldInput& y, const std::string& measure,
                       const Options& options, nb::handle progress) {
  return run_compare(x.representation, y.representation, measure, options, progress);
}

/// None unless both are matrices that can be read as they are.
std::optional<Outcome> compare_arrays(nb::handle x, nb::handle y, const std::string& measure,
                                      const Options& options) {
  const BufferView first(x);
  const BufferView second(y);
  if (!first.matrix() || !second.matrix()) return std::nullopt;
  const Representation left = Representation::borrow(*first.matrix());
  return run_compare(left, y.is(x) ? left : Representation::borrow(*second.matrix()), measure,
                     options, nb::none());
}

}  // namespace

void bind_compare(nb::module_& module) {
  nb::enum_<Kind>(module, "Kind")
      .value("features", Kind::features)
      .value("kernel", Kind::kernel)
      .value("rdm", Kind::rdm);
  nb::class_<HeldInput>(module, "Input")
      .def("__init__", hold_input, "array"_a, "kind"_a, "bfloat16"_a, "reused"_a);
  nb::class_<Remark>(module, "Remark")
      .def_ro("measure", &Remark::measure)
      .def_ro("row", &Remark::row)
      .def_ro("column", &Remark::column)
      .def_ro("text", &Remark::text);
  nb::class_<Scores>(module, "Scores")
      .def_ro("measures", &Scores::measures)
      .def_ro("rows", &Scores::rows)
      .def_ro("columns", &Scores::columns)
      .def_ro("undefined", &Scores::undefined)
      .def_ro("cautions", &Scores::cautions)
      .def("values", [](const Scores& scores) {
        return to_numpy(scores.values,
                        {scores.measures.size(), scores.rows.size(), scores.columns.size()});
      });
  module.def("pairwise", run_pairwise, "rows"_a, "columns"_a, "measures"_a, "options"_a,
             "progress"_a.none());
  module.def("compare_arrays", compare_arrays, "x"_a, "y"_a, "measure"_a, "options"_a);
  module.def("compare", compare_inputs, "x"_a, "y"_a, "measure"_a, "options"_a,
             "progress"_a.none());
}

}  // namespace similis::python
