// The accumulator, and plans.
#include "bindings.hpp"
#include "support/thread_pool.hpp"

namespace similis::python {
namespace {

using Names = std::vector<std::string>;
using Shapes = std::vector<std::pair<size_t, size_t>>;
template <class Numbers>
using Packed = std::tuple<Names, size_t, size_t, size_t, Numbers, Numbers, Numbers, Numbers>;

Packed<Array> pack(const Accumulator& accumulator) {
  const auto& [s, waiting] = accumulator.state();
  return {accumulator.measures(), s.x_columns,      s.y_columns,          s.count,
          to_numpy(s.origin),     to_numpy(s.mean), to_numpy(s.triangle), to_numpy(waiting.values)};
}

void unpack(Accumulator* self, const Packed<Vector>& packed) {
  const auto& [measures, p, q, count, origin, mean, triangle, waiting] = packed;
  new (self) Accumulator(
      measures, {{p, q, count, values_of(origin), values_of(mean), values_of(triangle)},
                 {waiting.size() / std::max<size_t>(p + q, 1), p + q, values_of(waiting)}});
}

std::vector<Plan> make_plans(const Shapes& rows, const Shapes& columns, const Names& measures,
                             const Options& options) {
  std::array<std::vector<Shape>, 2> sides;
  for (const auto& [n, p] : rows) sides[0].push_back({n, p});
  for (const auto& [n, p] : columns) sides[1].push_back({n, p});
  return plan(sides[0], sides[1], measures, options);
}

}  // namespace

void bind_scale(nb::module_& module) {
  nb::class_<Accumulator>(module, "Accumulator")
      .def(nb::init<const Names&>(), "measures"_a)
      .def(
          "update",
          [](Accumulator& self, const Matrix& x, const Matrix& y, const Options& options) {
            released(options,
                     [&](const Options& polling) { self.update(view_of(x), view_of(y), polling); });
          },
          "x"_a, "y"_a, "options"_a)
      .def(
          "merge",
          [](Accumulator& self, const Accumulator& other, const Options& options) {
            released(options, [&](const Options&) { self.merge(other, options); });
          },
          "other"_a, "options"_a)
      .def(
          "scores",
          [](const Accumulator& self, const std::string& x_label, const std::string& y_label,
             const Options& options) {
            return released(options, [&](const Options& polling) {
              return self.scores(polling, x_label, y_label);
            });
          },
          "x_label"_a, "y_label"_a, "options"_a)
      .def_prop_ro("rows", &Accumulator::rows)
      .def_prop_ro("measures", &Accumulator::measures)
      .def_static("bytes", Accumulator::bytes, "x_columns"_a, "y_columns"_a)
      .def("__getstate__", pack)
      .def("__setstate__", unpack);
  nb::class_<Plan>(module, "Plan", "What one measure would take on a grid.")
      .def_ro("measure", &Plan::measure)
      .def_prop_ro("route", [](const Plan& p) { return p.cost.route; })
      .def_prop_ro(
          "bytes", [](const Plan& p) { return p.cost.bytes; },
          "The least memory beyond the inputs.")
      .def_prop_ro(
          "operations", [](const Plan& p) { return p.cost.operations; },
          "About how many multiplications.")
      .def_ro("refusal", &Plan::refusal, "Why it would be refused; empty if it fits the limit.")
      .def("__repr__",
           [](const Plan& p) { return "<" + p.measure + ", by " + p.cost.route + ">"; });
  module.def("can_accumulate", can_accumulate, "measure"_a);
  module.def("plan", make_plans, "rows"_a, "columns"_a, "measures"_a, "options"_a);
  module.def("default_memory_limit", default_memory_limit);
  module.def("default_thread_count", default_thread_count);
}

}  // namespace similis::python
