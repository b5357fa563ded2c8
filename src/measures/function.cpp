#include "measures/function.hpp"

#include <cmath>

namespace similis {
namespace {

class FunctionMeasure final : public Measure {
 public:
  FunctionMeasure(PairFunction function, bool pairs_rows)
      : function_(std::move(function)), pairs_rows_(pairs_rows) {}

  [[nodiscard]] bool pairs_rows() const override { return pairs_rows_; }
  [[nodiscard]] bool runs_alone() const override { return true; }

  [[nodiscard]] Score score(const Cell& cell, const Context& context) const override {
    context.checkpoint();
    const double value = function_(read_table(*cell.x.reader()), read_table(*cell.y.reader()));
    if (!std::isfinite(value)) throw Undefined(concat("the function returned ", value));
    return {value};
  }

 private:
  PairFunction function_;
  bool pairs_rows_;
};

}  // namespace

MeasurePtr measure_of_function(std::string id, PairFunction function, const Traits& traits,
                               bool pairs_rows) {
  static const Family family{{.form = {"function", "A registered function"},
                              .formula = {},
                              .notes = {},
                              .source = {},
                              .examples = {},
                              .traits = nullptr},
                             nullptr};
  return std::make_shared<NamedMeasure>(
      NamedMeasure{&family,
                   ParsedName(family.declaration.form, {}, {}),
                   std::move(id),
                   traits,
                   {},
                   false,
                   std::make_unique<FunctionMeasure>(std::move(function), pairs_rows)});
}

}  // namespace similis
