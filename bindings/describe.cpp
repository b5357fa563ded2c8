// Descriptions of names and families.
#include "bindings.hpp"

namespace similis::python {
namespace {

constexpr const char* kDescriptionDoc = R"(What one measure computes, and how to read its values.

`describe` makes it. Every attribute holds for this exact name, since a token can change the
range, the direction and what the measure ignores.

Examples:
    >>> import similis
    >>> measure = similis.describe("procrustes-distance=euclidean")
    >>> measure.family, measure.range, measure.direction
    ('procrustes', (0.0, inf), 'lower')
    >>> measure.invariances  # a distance in the inputs' units does not ignore their scale
    ['translation', 'rotation', 'column order'])";

constexpr const char* kFamilyDoc = R"(A family of measures: one formula, and its variants.

A measure's name is a family's name followed by tokens, which choose the variant. `families`
lists all the families.

Examples:
    >>> import similis
    >>> cka = next(family for family in similis.families() if family.name == "cka")
    >>> [token.spelling for token in cka.tokens if token.spelling.startswith("hsic=")]
    ['hsic=gretton', 'hsic=lange', 'hsic=song', 'hsic=chun']
    >>> dict(cka.aliases)["linear_CKA"]
    'cka-kernel=linear-hsic=gretton-score')";

constexpr const char* kDescribeDoc = R"(Say which number a measure's name stands for.

Use it to learn a measure's range and which way is closer, or whether two names mean the same.
It needs no data. The command `similis explain NAME` prints the same facts.

Args:
    name: A measure's name in any spelling, an alias, or an id of the catalog.

Returns:
    A `Description`, whose `name` is the canonical spelling.

Raises:
    ValueError: If the name is not that of one measure. For a wrong token, the message points at
        it and says what is allowed.

Examples:
    >>> import similis
    >>> similis.describe("cka").name
    'cka-kernel=linear-hsic=gretton-score'
    >>> similis.describe("linear_CKA").name == similis.describe("cka").name
    True
    >>> similis.describe("cka-distance=angular").direction
    'lower')";

constexpr const char* kFamiliesDoc = R"(List the built-in families of measures.

Returns:
    A `FamilyDescription` for each family, with related families next to each other.

Examples:
    >>> import similis
    >>> [family.name for family in similis.families()][:3]
    ['cka', 'hsic', 'distance_correlation']
    >>> [family.name for family in similis.families() if family.needs == "time"]
    ['dsa', 'dsa_wasserstein'])";

constexpr const char* kFormulaDoc = "The family's formula, as plain text.";
constexpr const char* kSummaryDoc = "What the family measures, in one line.";
constexpr const char* kSourceDoc = "The authors and year to cite, or an empty string.";
constexpr const char* kNeedsDoc =
    "What it reads beyond two matrices. This is 'repeats' of each stimulus, steps in 'time', "
    "'controls' to regress out, or an empty string.";

void bind_description(nb::module_& module) {
  nb::class_<Description>(module, "Description", kDescriptionDoc)
      .def_ro("name", &Description::name,
              "The canonical name, which all spellings of this measure share.")
      .def_ro("family", &Description::family, "The name of its family, such as 'cka'.")
      .def_ro("summary", &Description::summary, kSummaryDoc)
      .def_ro("formula", &Description::formula, kFormulaDoc)
      .def_ro("terms", &Description::terms,
              "A line for each token of the name, saying what it means.")
      .def_prop_ro(
          "range", [](const Description& d) { return std::pair(d.low, d.high); },
          "The lower and upper bound of its values. Either may be infinite.")
      .def_prop_ro(
          "direction", [](const Description& d) { return spell(d.closer); },
          "Whether 'higher' or 'lower' values mean that the inputs are more alike.")
      .def_ro("symmetric", &Description::symmetric,
              "Whether swapping X and Y leaves the value as it is.")
      .def_ro("metric", &Description::metric,
              "Whether it is a distance that obeys the triangle inequality. Different inputs may "
              "still be 0 apart.")
      .def_ro("revision", &Description::revision,
              "How many corrections have changed its numbers. Checkpoints of another revision are "
              "computed again.")
      .def_ro("pairs_rows", &Description::pairs_rows,
              "Whether row i of X and row i of Y must be the same sample.")
      .def_ro("needs", &Description::needs, kNeedsDoc)
      .def_ro("invariances", &Description::invariances,
              "The changes of X that leave the value as it is, such as 'rotation' or 'scale'. They "
              "are changes of Y under `reverse`, and of either input if the measure is symmetric.")
      .def_ro("source", &Description::source, kSourceDoc)
      .def_prop_ro(
          "packages", [](const Description& d) { return packages_with(d.name); },
          "The names of the research packages in the catalog that compute it.")
      .def_prop_ro(
          "tensors",
          [](const Description& d) {
            return nb::module_::import_("similis.tensors").attr("supports")(d.name);
          },
          nb::sig("def tensors(self) -> similis.tensors.Support"),
          "Whether `similis.tensors` gives its values, and its gradients.")
      .def("__repr__", [](const Description& d) { return "<Description of " + d.name + ">"; });
}

void bind_family_description(nb::module_& module) {
  nb::class_<TokenDescription>(module, "TokenDescription")
      .def_ro("spelling", &TokenDescription::spelling)
      .def_ro("meaning", &TokenDescription::meaning)
      .def_ro("is_default", &TokenDescription::is_default);
  nb::class_<Equation>(module, "Equation")
      .def_ro("latex", &Equation::latex)
      .def_ro("explanation", &Equation::explanation);
  nb::class_<FamilyDescription>(module, "FamilyDescription", kFamilyDoc)
      .def_ro("name", &FamilyDescription::name, "The word with which its measures' names begin.")
      .def_ro("summary", &FamilyDescription::summary, kSummaryDoc)
      .def_ro("formula", &FamilyDescription::formula, kFormulaDoc)
      .def_ro("equations", &FamilyDescription::equations,
              "The formula for typesetting, as a list of short equations. Each has its `latex`, "
              "and an `explanation` of its symbols in Markdown.")
      .def_ro("notes", &FamilyDescription::notes,
              "How it behaves, when its value is undefined, and what it costs.")
      .def_ro("source", &FamilyDescription::source, kSourceDoc)
      .def_ro("tokens", &FamilyDescription::tokens,
              "The tokens that it takes, besides `prep` and `reverse`, which every family takes. "
              "Each has a `spelling`, a `meaning` and the flag `is_default`.")
      .def_ro("aliases", &FamilyDescription::aliases,
              "Other names that are accepted, as pairs of an alias and its canonical name.")
      .def_ro(
          "examples", &FamilyDescription::examples,
          "The canonical names of some of its measures. The first stands for the family in 'all'.")
      .def_ro("needs", &FamilyDescription::needs, kNeedsDoc)
      .def("__repr__", [](const FamilyDescription& f) { return "<family " + f.name + ">"; });
}

}  // namespace

void bind_describe(nb::module_& module) {
  bind_description(module);
  bind_family_description(module);
  nb::class_<TokenValue>(module, "TokenValue")
      .def_ro("key", &TokenValue::key)
      .def_ro("text", &TokenValue::text)
      .def_ro("number", &TokenValue::number)
      .def_ro("words", &TokenValue::words)
      .def_ro("is_default", &TokenValue::is_default);
  module.def("tokens_of", tokens_of, "name"_a, "The tokens of a name that have a value.");
  module.def("tested_rows", tested_rows, "name"_a, "rows"_a,
             "The rows that each split of a name tests. Empty if there are too few rows.");
  module.def("describe", describe, "name"_a, kDescribeDoc);
  module.def("families", families, kFamiliesDoc);
  module.def("common_tokens", common_tokens, "The tokens that every family takes.");
}

}  // namespace similis::python
