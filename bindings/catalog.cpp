// The catalog, derivations and building blocks.
#include "bindings.hpp"

namespace similis::python {
namespace {

constexpr const char* kDeriveDoc = R"(Find the steps that lead from one measure to another.

Many measures are related: one is the square root of another, or is the other applied to
transformed inputs. This finds the shortest chain of such rules. It needs no data. To apply the
chain to a value, use `convert`.

Args:
    source: The name or id of the measure that you have.
    target: The name or id of the measure that you want.

Returns:
    A derivation with two fields. `source` is the canonical name at which the chain starts.
    `steps` is a list, which is empty if both names mean the same measure. Each step has a `rule`,
    which says in words what to do, and the `name` of the measure that this gives.

Raises:
    ValueError: If a name is wrong, if it is the id of a registered function that claims no name,
        or if no chain joins the two. The message then says why there is none.

Examples:
    >>> import similis
    >>> chain = similis.derive("distance_correlation", "cka-kernel=distance-distance=angular")
    >>> for step in chain.steps:
    ...     print(step.rule, "->", step.name)
    square it -> cka-kernel=distance-hsic=gretton-score
    take arccos s -> cka-kernel=distance-hsic=gretton-distance=angular)";

void register_function(std::string id, nb::callable function,
                       std::optional<bool> higher_is_closer) {
  const std::shared_ptr<nb::callable> held(new nb::callable(std::move(function)),
                                           [](nb::callable* callable) {
                                             const nb::gil_scoped_acquire gil;
                                             delete callable;
                                           });
  std::optional<Direction> closer;
  if (higher_is_closer) closer = *higher_is_closer ? Direction::higher : Direction::lower;
  register_measure(
      std::move(id),
      [held](const Table& x, const Table& y, const Parameters& parameters) {
        const nb::gil_scoped_acquire gil;
        return nb::cast<double>((*held)(to_numpy(x), to_numpy(y), parameters));
      },
      closer);
}

Conversion convert_value(double value, std::string_view from, std::string_view to,
                         const std::optional<std::pair<Matrix, Matrix>>& inputs) {
  if (!inputs) return convert(value, from, to);
  return convert(value, from, to, std::pair(view_of(inputs->first), view_of(inputs->second)));
}

template <Table (*transform)(const MatrixView&, std::string_view)>
Array transformed(const Matrix& x, const std::string& how) {
  return to_numpy(released({}, [&](const Options&) { return transform(view_of(x), how); }));
}

}  // namespace

void bind_catalog(nb::module_& module) {
  nb::class_<Package>(module, "Package")
      .def_ro("name", &Package::name)
      .def_ro("key", &Package::key)
      .def_ro("citation", &Package::citation)
      .def_ro("code", &Package::code)
      .def_ro("paper", &Package::paper);
  nb::class_<Entry>(module, "Entry")
      .def_ro("id", &Entry::id)
      .def_ro("package", &Entry::package)
      .def_ro("name", &Entry::name)
      .def_ro("native", &Entry::native)
      .def_ro("note", &Entry::note)
      .def_ro("takes", &Entry::takes)
      .def_ro("derived", &Entry::derived)
      .def_ro("registered", &Entry::registered);
  nb::class_<Step>(module, "Step", "One rule, and the name that it leads to.")
      .def_ro("rule", &Step::rule, "What to do, in words.")
      .def_ro("name", &Step::name, "The canonical name of the measure that this gives.")
      .def("__repr__", [](const Step& step) { return "<" + step.rule + " → " + step.name + ">"; });
  nb::class_<Derivation>(module, "Derivation", "A chain of rules.")
      .def_ro("source", &Derivation::source, "The canonical name or id at which it starts.")
      .def_ro("steps", &Derivation::steps, "The rules, in the order in which they apply.")
      .def("__repr__", [](const Derivation& chain) {
        std::string text = "<" + chain.source;
        for (const Step& step : chain.steps) text += " → " + step.name;
        return text + ">";
      });
  nb::class_<Conversion>(module, "Conversion")
      .def_ro("value", &Conversion::value)
      .def_ro("derivation", &Conversion::derivation)
      .def_ro("assumption", &Conversion::assumption);
  module.def("packages", packages);
  module.def("entries", entries);
  module.def("match", match, "pattern"_a);
  module.def("find_entry", find_entry, "id"_a, "parameters"_a);
  module.def("open_placeholders", open_placeholders, "id"_a);
  module.def("implementations", implementations, "name"_a);
  module.def("register_measure", register_function, "id"_a, "function"_a,
             "higher_is_closer"_a.none());
  module.def("unregister_measure", unregister_measure, "id"_a);
  module.def("derive", derive, "source"_a, "target"_a, kDeriveDoc);
  module.def("derivation_of", derivation_of, "id"_a);
  module.def("convert", convert_value, "value"_a, "source"_a, "target"_a, "inputs"_a.none());
  module.def("kernel_matrix", transformed<kernel_matrix>, "x"_a, "how"_a);
  module.def("dissimilarity_matrix", transformed<dissimilarity_matrix>, "x"_a, "how"_a);
  module.def("prepared", transformed<prepared>, "x"_a, "how"_a);
  module.def("principal_components", transformed<principal_components>, "x"_a, "how"_a);
}

}  // namespace similis::python
