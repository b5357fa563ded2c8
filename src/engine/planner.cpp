#include "engine/planner.hpp"

#include "representation/prep.hpp"
#include "representation/row_summary.hpp"

namespace similis {
namespace {

struct Condense {
  [[nodiscard]] static std::pair<CachedMatrixPtr, CachedMatrixPtr> compute(const Cell& cell,
                                                                           const Context& context) {
    RowSummary summary;
    add_rows(summary, *cell.x.reader(), *cell.y.reader(), context);
    return stand_ins(summary, context);
  }
  bool operator==(const Condense&) const = default;
};

/// Scores the few rows that stand in for each pair.
class StreamedMeasure final : public Measure {
 public:
  explicit StreamedMeasure(MeasurePtr inner) : inner_(std::move(inner)) {}

  [[nodiscard]] bool uses_blas() const override { return true; }

  [[nodiscard]] Score score(const Cell& cell, const Context& context) const override {
    const auto pair = cell.get(Condense{}, context);
    const auto& [x, y] = *pair;
    try {
      return inner_->measure->score(cell.over(*x, &cell.x == &cell.y ? *x : *y), context);
    } catch (Undefined& undefined) {
      if (undefined.culprit != nullptr)
        undefined.culprit = undefined.culprit == x.get() ? &cell.x : &cell.y;
      throw;
    }
  }

 private:
  MeasurePtr inner_;
};

constexpr const char* kStreamed = "a streamed QR decomposition of each pair";

Cost cost_within(const NamedMeasure& named, Shape x, Shape y, double limit) {
  if (named.reverse) std::swap(x, y);
  for (Shape* shape : {&x, &y}) {
    if (transposes(named.prep)) std::swap(shape->rows, shape->columns);
  }
  const PairShape shape(x, y);
  const Cost direct = named.measure->cost(shape);
  // The bytes are a floor, so a route that barely fits is not relied on.
  if (direct.bytes < limit / 4) return direct;
  const double width = shape.p + shape.q;
  const Cost streamed{kStreamed, 5 * width * width * sizeof(double), 2 * shape.n * width * width};
  const bool streams =
      streamed.bytes < direct.bytes && shape.n > 2 * width && needs_only_covariance(named);
  return streams ? streamed : direct;
}

/// Each shape, with how many inputs have it.
using ShapeCounts = std::vector<std::pair<Shape, double>>;

void count_shape(ShapeCounts& counts, Shape shape) {
  auto found = std::ranges::find(counts, shape, &ShapeCounts::value_type::first);
  if (found == counts.end()) found = counts.emplace(found, shape, 0);
  found->second += 1;
}

Cost grid_cost(const NamedMeasure& named, const ShapeCounts& rows, const ShapeCounts& columns,
               double limit) {
  Cost total{"", -1, 0};
  for (const auto& [x, x_count] : rows) {
    for (const auto& [y, y_count] : columns) {
      const Cost cost = cost_within(named, x, y, limit);
      // If any pair must stream, all do.
      if (total.route != kStreamed && (cost.bytes > total.bytes || cost.route == kStreamed))
        total.route = cost.route;
      total.bytes = std::max(total.bytes, cost.bytes);
      total.operations += x_count * y_count * cost.operations;
    }
  }
  return total;
}

std::string refusal_of(const NamedMeasure& named, const Cost& cost, const Budget& budget) {
  return budget.refusal(cost.bytes, concat(named.name, ", by ", cost.route, ","));
}

}  // namespace

bool needs_only_covariance(const NamedMeasure& named) {
  constexpr std::array kFamilies = {"procrustes", "shape_metric",      "cca",
                                    "svcca",      "linear_regression", "ridge"};
  constexpr std::array kSeeRows = {"cv",    "uncentered",    "pca",         "whiten",
                                   "scale", "scale_targets", "no_intercept"};
  const ParsedName& parsed = named.settings;
  return std::ranges::find(kFamilies, parsed.form().word) != kFamilies.end() &&
         std::ranges::none_of(kSeeRows, [&](const char* key) { return parsed.sets(key); }) &&
         named.name.find("rdm_kendall") == std::string::npos &&
         !(parsed.takes("lambda") && parsed.word("lambda") == "loo");
}

Measures fit_to_memory(Measures measures, const Layout& layout, const Context& context) {
  std::array<ShapeCounts, 2> sides;
  for (const Layer& layer : layout.rows())
    count_shape(sides[0], layer.representation.input()->shape());
  for (const Layer& layer : layout.columns())
    count_shape(sides[1], layer.representation.input()->shape());
  const double limit = real(context.budget()->limit());
  for (MeasurePtr& named : measures) {
    const Cost cost = grid_cost(*named, sides[0], sides[1], limit);
    if (cost.bytes > limit) throw MemoryLimitError(refusal_of(*named, cost, *context.budget()));
    if (cost.route != kStreamed) continue;
    named = named->with(std::make_unique<StreamedMeasure>(named), named->reverse);
  }
  return measures;
}

std::vector<Plan> plan(const std::vector<Shape>& rows, const std::vector<Shape>& columns,
                       const std::vector<std::string>& measures, const Options& options) {
  if (rows.empty() || columns.empty())
    refuse("there is nothing to compare: a set of inputs is empty");
  std::array<ShapeCounts, 2> sides;
  for (const Shape shape : rows) count_shape(sides[0], shape);
  for (const Shape shape : columns) count_shape(sides[1], shape);
  const Budget budget(options.memory_limit);
  const double limit = real(budget.limit());
  std::vector<Plan> plans;
  for (const MeasurePtr& named : find_measures(measures, {})) {
    const Cost cost = grid_cost(*named, sides[0], sides[1], limit);
    plans.push_back(
        {named->name, cost, cost.bytes > limit ? refusal_of(*named, cost, budget) : ""});
  }
  return plans;
}

}  // namespace similis
