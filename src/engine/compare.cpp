#include <similis/compare.hpp>

#include "catalog/registry.hpp"
#include "engine/causes.hpp"
#include "engine/engine.hpp"

namespace similis {
namespace {

Scores run_grid(const std::vector<Layer>& rows, const std::vector<Layer>& columns,
                const std::vector<std::string>& names, std::vector<Detail>* details,
                const Options& options) {
  const Layout layout(rows, columns);
  const Measures measures = find_measures(names, layout.inputs(), options.controls);
  Call call(options, rough_operations(layout, measures));
  const Context context(call);
  Scores scores = score_fitted(layout, check_inputs(layout, measures, context), context, details);
  call.finish();
  return scores;
}

}  // namespace

Scores pairwise(const std::vector<Layer>& rows, const std::vector<Layer>& columns,
                const std::vector<std::string>& measures, const Options& options) {
  return with_remarks_listed(pairwise_by_cause(rows, columns, measures, options));
}

Scores pairwise_by_cause(const std::vector<Layer>& rows, const std::vector<Layer>& columns,
                         const std::vector<std::string>& measures, const Options& options) {
  return run_grid(rows, columns, measures, nullptr, options);
}

Details details(const Representation& x, const Representation& y, std::string_view measure,
                const Options& options) {
  Details result;
  result.scores = with_remarks_listed(
      run_grid({{"X", x}}, {{"Y", y}}, {resolve_measure(measure)->name}, &result.parts, options));
  if (!result.scores.undefined.empty()) result.parts.clear();
  return result;
}

double compare(const Representation& x, const Representation& y, std::string_view measure,
               const Options& options) {
  return pairwise_by_cause({{"X", x}}, {{"Y", y}}, {resolve_measure(measure)->name}, options)
      .values.front();
}

double compare(const MatrixView& x, const MatrixView& y, std::string_view measure,
               const Options& options) {
  return compare(Representation::borrow(x), Representation::borrow(y), measure, options);
}

}  // namespace similis
