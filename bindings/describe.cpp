// Descriptions of names and families.
#include "bindings.hpp"

namespace similis::python {

void bind_describe(nb::module_& module) {
  nb::class_<Description>(module, "Description", "What a measure's name means.")
      .def_ro("name", &Description::name, "The canonical spelling.")
      .def_ro("family", &Description::family)
      .def_ro("summary", &Description::summary)
      .def_ro("formula", &Description::formula)
      .def_ro("terms", &Description::terms, "What each token of the name means.")
      .def_prop_ro(
          "range", [](const Description& d) { return std::pair(d.low, d.high); },
          "The least and greatest value.")
      .def_prop_ro(
          "direction", [](const Description& d) { return spell(d.closer); },
          "Which way is closer: 'higher' or 'lower'.")
      .def_ro("symmetric", &Description::symmetric)
      .def_ro("metric", &Description::metric, "Whether it obeys the triangle inequality.")
      .def_ro("revision", &Description::revision, "How many corrections have changed its numbers.")
      .def_ro("pairs_rows", &Description::pairs_rows, "Whether the rows must be the same samples.")
      .def_ro("needs", &Description::needs,
              "What it reads beyond two matrices: 'repeats', 'time', 'controls' or ''.")
      .def_ro("invariances", &Description::invariances,
              "Changes of X that it ignores; of Y under `reverse`, and of both if it is symmetric.")
      .def_ro("source", &Description::source)
      .def_prop_ro(
          "packages", [](const Description& d) { return packages_with(d.name); },
          "The packages of the catalog that compute it.")
      .def_prop_ro(
          "tensors",
          [](const Description& d) {
            return nb::module_::import_("similis.tensors").attr("supports")(d.name);
          },
          nb::sig("def tensors(self) -> similis.tensors.Support"),
          "Whether `similis.tensors` gives its values, and its gradients.")
      .def("__repr__", [](const Description& d) { return "<Description of " + d.name + ">"; });
  nb::class_<TokenDescription>(module, "TokenDescription")
      .def_ro("spelling", &TokenDescription::spelling)
      .def_ro("meaning", &TokenDescription::meaning)
      .def_ro("is_default", &TokenDescription::is_default);
  nb::class_<FamilyDescription>(module, "FamilyDescription",
                                "A family of measures, with its tokens.")
      .def_ro("name", &FamilyDescription::name)
      .def_ro("summary", &FamilyDescription::summary)
      .def_ro("formula", &FamilyDescription::formula)
      .def_ro("notes", &FamilyDescription::notes)
      .def_ro("source", &FamilyDescription::source)
      .def_ro("tokens", &FamilyDescription::tokens)
      .def_ro("aliases", &FamilyDescription::aliases)
      .def_ro("examples", &FamilyDescription::examples)
      .def_ro("needs", &FamilyDescription::needs)
      .def("__repr__", [](const FamilyDescription& f) { return "<family " + f.name + ">"; });
  nb::class_<TokenValue>(module, "TokenValue")
      .def_ro("key", &TokenValue::key)
      .def_ro("text", &TokenValue::text)
      .def_ro("number", &TokenValue::number)
      .def_ro("words", &TokenValue::words)
      .def_ro("is_default", &TokenValue::is_default);
  module.def("tokens_of", tokens_of, "name"_a, "The tokens of a name that have a value.");
  module.def("tested_rows", tested_rows, "name"_a, "rows"_a,
             "The rows that each split of a name tests. Empty if there are too few rows.");
  module.def("describe", describe, "name"_a,
             "What a name means. A wrong one raises a ValueError that points at the token.");
  module.def("families", families, "Every family of measures.");
  module.def("common_tokens", common_tokens, "The tokens that every family takes.");
}

}  // namespace similis::python
