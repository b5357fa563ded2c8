// Representations and the grid.
#include "bindings.hpp"

namespace similis::python {
namespace {

void hold_input(HeldInput* self, const Matrix& array, Kind kind, bool bfloat16, bool reused) {
  MatrixView view = view_of(array);
  if (bfloat16) view.element = Element::bfloat16;
  new (self)
      HeldInput{array, Representation::borrow(view, kind, reused ? Reuse::repeated : Reuse::once)};
}

HeldInput input_in_runs(const HeldInput& input, RowDesign design,
                        const std::vector<size_t>& lengths) {
  return {input.array, input.representation.in_runs(design, lengths)};
}

Scores run_pairwise(const Labelled& rows, const Labelled& columns,
                    const std::vector<std::string>& measures, const Options& options,
                    nb::handle progress) {
  const nb::gil_scoped_release released;
  return pairwise_by_cause(layers_of(rows), layers_of(columns), measures,
                           interruptible(options, progress));
}

/// The value, and the gravest of its causes.
using PairScore = std::pair<double, std::vector<Cause>>;

PairScore run_compare(const Representation& x, const Representation& y, const std::string& measure,
                      const Options& options, nb::handle progress) {
  const nb::gil_scoped_release released;
  if (measure == "all") describe(measure);  // which refuses it
  Options polling = interruptible(options, progress);
  polling.only_grave_cautions = true;
  Scores scores = pairwise_by_cause({{"X", x}}, {{"Y", y}}, {measure}, polling);
  return {scores.values.front(), std::move(scores.causes)};
}

PairScore compare_inputs(const HeldInput& x, const HeldInput& y, const std::string& measure,
                         const Options& options, nb::handle progress) {
  return run_compare(x.representation, y.representation, measure, options, progress);
}

/// None unless both are matrices that can be read as they are.
std::optional<PairScore> compare_arrays(nb::handle x, nb::handle y, const std::string& measure,
                                        const Options& options) {
  const BufferView first(x);
  const BufferView second(y);
  if (!first.matrix() || !second.matrix()) return std::nullopt;
  const Representation left = Representation::borrow(*first.matrix());
  return run_compare(left, y.is(x) ? left : Representation::borrow(*second.matrix()), measure,
                     options, nb::none());
}

Details run_details(const HeldInput& x, const HeldInput& y, const std::string& measure,
                    const Options& options) {
  return released(options, [&](const Options& polling) {
    return details(x.representation, y.representation, measure, polling);
  });
}

Embedding run_embed(const Matrix& distances, size_t dimensions) {
  return released(
      {}, [&](const Options& polling) { return embed(view_of(distances), dimensions, polling); });
}

}  // namespace

void bind_compare(nb::module_& module) {
  nb::enum_<Kind>(module, "Kind")
      .value("features", Kind::features)
      .value("kernel", Kind::kernel)
      .value("rdm", Kind::rdm);
  nb::enum_<RowDesign>(module, "RowDesign")
      .value("repeats", RowDesign::repeats)
      .value("time", RowDesign::time);
  nb::class_<HeldInput>(module, "Input")
      .def("__init__", hold_input, "array"_a, "kind"_a, "bfloat16"_a, "reused"_a)
      .def("in_runs", input_in_runs, "design"_a, "lengths"_a);
  nb::enum_<RemarkKind>(module, "RemarkKind")
      .value("caution", RemarkKind::caution)
      .value("trivial", RemarkKind::trivial)
      .value("untestable", RemarkKind::untestable)
      .value("undefined", RemarkKind::undefined)
      .value("biased", RemarkKind::biased)
      .value("very_biased", RemarkKind::very_biased)
      .value("dominated", RemarkKind::dominated)
      .value("chance", RemarkKind::chance);
  nb::class_<Cause>(module, "Cause")
      .def_ro("measure", &Cause::measure)
      .def_ro("kind", &Cause::kind)
      .def_ro("text", &Cause::text)
      .def_prop_ro("cells", [](Cause& cause) {
        return nb::ndarray<nb::numpy, std::uint32_t>(cause.cells.data(), {cause.cells.size()});
      });
  nb::class_<Scores>(module, "Scores")
      .def_ro("measures", &Scores::measures)
      .def_ro("rows", &Scores::rows)
      .def_ro("columns", &Scores::columns)
      .def_ro("causes", &Scores::causes)
      .def_prop_ro("values", [](Scores& scores) {
        return Array(scores.values.data(),
                     {scores.measures.size(), scores.rows.size(), scores.columns.size()});
      });
  nb::class_<Detail>(module, "Detail")
      .def_ro("name", &Detail::name)
      .def_ro("meaning", &Detail::meaning)
      .def_ro("integers", &Detail::integers)
      .def("values", [](const Detail& detail) { return to_numpy(detail.values, detail.shape); });
  nb::class_<Details>(module, "Details")
      .def_ro("scores", &Details::scores)
      .def_ro("parts", &Details::parts);
  nb::class_<Embedding>(module, "Embedding")
      .def_prop_ro("points", as_view(&Embedding::points))
      .def_ro("stress", &Embedding::stress);
  module.def("details", run_details, "x"_a, "y"_a, "measure"_a, "options"_a);
  module.def("embed", run_embed, "distances"_a, "dimensions"_a);
  module.def("pairwise", run_pairwise, "rows"_a, "columns"_a, "measures"_a, "options"_a,
             "progress"_a.none());
  module.def("compare_arrays", compare_arrays, "x"_a, "y"_a, "measure"_a, "options"_a);
  module.def("compare", compare_inputs, "x"_a, "y"_a, "measure"_a, "options"_a,
             "progress"_a.none());
}

}  // namespace similis::python
