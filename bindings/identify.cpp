// Identification, validation and naming conventions.
#include "bindings.hpp"

namespace similis::python {
namespace {

/// Carries a Ctrl-C past the code that takes any std::exception as the function's failure.
struct Interruption {
  std::exception_ptr cause;
};

/// The function returns a number, or the text of its failure.
template <class Work>
auto with_black_box(nb::handle function, const Work& work) {
  const BlackBox box = [function](const Table& x, const Table& y) {
    const nb::gil_scoped_acquire gil;
    try {
      const nb::object result = function(to_numpy(x), to_numpy(y));
      if (nb::isinstance<nb::str>(result)) throw std::runtime_error(nb::cast<std::string>(result));
      return nb::cast<double>(result);
    } catch (const nb::python_error&) {
      throw Interruption{std::current_exception()};
    }
  };
  try {
    return released({}, [&](const Options& polling) { return work(box, polling); });
  } catch (const Interruption& interruption) {
    std::rethrow_exception(interruption.cause);
  }
}

Identification run_identify(const nb::callable& function, double tolerance, std::uint64_t seed) {
  return with_black_box(function, [&](const BlackBox& box, const Options& polling) {
    return identify(box, {tolerance, seed}, polling);
  });
}

Validation run_validate(const nb::callable& function, const std::string& name, double tolerance,
                        std::uint64_t seed) {
  return with_black_box(function, [&](const BlackBox& box, const Options&) {
    return validate(box, name, {tolerance, seed});
  });
}

std::vector<std::pair<Array, Array>> make_pairs(size_t datasets, size_t levels, size_t rows,
                                                size_t columns, double most_noise,
                                                std::uint64_t seed) {
  std::vector<std::pair<Array, Array>> pairs;
  for (auto& [x, y] : synthetic_pairs({datasets, levels, rows, columns, most_noise, seed}))
    pairs.emplace_back(to_numpy(std::move(x)), to_numpy(std::move(y)));
  return pairs;
}

void bind_conventions(nb::module_& module) {
  using Names = std::vector<std::string>;
  nb::class_<Assessment>(module, "Assessment", "How well a convention does.")
      .def_ro("complexity", &Assessment::complexity, "Names over implementations.")
      .def_ro("error", &Assessment::error, "The consistency error: the mean of `errors`.")
      .def_ro("names", &Assessment::names)
      .def_ro("errors", &Assessment::errors, "For each name, the mean squared difference.");
  nb::class_<Convention>(module, "Convention")
      .def_ro("title", &Convention::title)
      .def_ro("names", &Convention::names);
  nb::class_<Refinement::Split>(module, "Split")
      .def_ro("name", &Refinement::Split::name)
      .def_ro("groups", &Refinement::Split::groups);
  nb::class_<Refinement>(module, "Refinement")
      .def_ro("splits", &Refinement::splits)
      .def_ro("merges", &Refinement::merges);
  module.def("synthetic_pairs", make_pairs, "datasets"_a, "levels"_a, "rows"_a, "columns"_a,
             "most_noise"_a, "seed"_a);
  module.def("standard_conventions", standard_conventions, "names"_a, "seed"_a);
  module.def(
      "mean_squared_differences",
      [](const Matrix& scores) { return to_numpy(mean_squared_differences(view_of(scores))); },
      "scores"_a);
  module.def(
      "assess_convention",
      [](const Matrix& scores, const Names& names) {
        return assess_convention(view_of(scores), names);
      },
      "scores"_a, "names"_a);
  module.def(
      "refine_convention",
      [](const Matrix& scores, const Names& names, const std::vector<double>& tolerances) {
        return refine_convention(view_of(scores), names, tolerances);
      },
      "scores"_a, "names"_a, "tolerances"_a);
}

}  // namespace

void bind_identify(nb::module_& module) {
  nb::class_<Departure>(module, "Departure")
      .def_ro("probe", &Departure::probe)
      .def_ro("expected", &Departure::expected)
      .def_ro("got", &Departure::got)
      .def_ro("failure", &Departure::failure);
  nb::class_<Match>(module, "Match")
      .def_ro("name", &Match::name)
      .def_ro("error", &Match::error)
      .def_ro("departures", &Match::departures)
      .def_ro("packages", &Match::packages);
  nb::class_<Identification>(module, "Identification")
      .def_ro("matches", &Identification::matches)
      .def_ro("nearest", &Identification::nearest)
      .def_ro("failures", &Identification::failures);
  nb::class_<Validation>(module, "Validation")
      .def_ro("ok", &Validation::ok)
      .def_ro("name", &Validation::name)
      .def_ro("error", &Validation::error)
      .def_ro("agreements", &Validation::agreements)
      .def_ro("departures", &Validation::departures)
      .def_ro("failures", &Validation::failures);
  module.def("identify", run_identify, "function"_a, "tolerance"_a, "seed"_a);
  module.def("validate", run_validate, "function"_a, "name"_a, "tolerance"_a, "seed"_a);
  bind_conventions(module);
}

}  // namespace similis::python
