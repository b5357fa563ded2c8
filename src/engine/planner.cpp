#include "engine/planner.hpp"

#include "representation/prep.hpp"
#include "representation/row_summary.hpp"

namespace similis {
namespace {

struct SummariseRows {
  [[nodiscard]] static RowSummary compute(const Cell& cell, const Context& context) {
    RowSummary summary;
    add_rows(summary, *cell.x.reader(), *cell.y.reader(), context);
    return summary;
  }
  bool operator==(const SummariseRows&) const = default;
};

struct MakeStandIns {
  Origin origin;
  [[nodiscard]] StandIns compute(const Cell& cell, const Context& context) const {
    return stand_ins(cell.get(SummariseRows{}, context), origin, context);
  }
  bool operator==(const MakeStandIns&) const = default;
};

/// Scores the few rows that stand in for each pair.
class StreamedMeasure final : public Measure {
 public:
  StreamedMeasure(MeasurePtr inner, Origin origin) : inner_(std::move(inner)), origin_(origin) {}

  [[nodiscard]] RowWeight row_weight() const override { return inner_->measure->row_weight(); }

  [[nodiscard]] bool uses_blas() const override { return true; }

  [[nodiscard]] Score score(const Cell& cell, const Context& context) const override {
    const auto pair = cell.get(MakeStandIns{origin_}, context);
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
  Origin origin_;
};

constexpr const char* kStreamed = "a streamed QR decomposition of each pair";

/// Streaming works pair by pair, so it is not for a measure that shares work across the grid.
bool can_stream(const Measure& measure, const Options& options) {
  SharedWork shared(options);
  measure.plan(shared);
  return shared.empty() && measure.pairs_rows() && stand_in_origin(measure);
}

Cost cost_within(const Measure& measure, const PairShape& shape) {
  const Cost direct = measure.cost(shape);
  // The bytes are a floor, so a route that barely fits is not relied on.
  if (direct.bytes < real(shape.call.context.budget()->limit()) / 4) return direct;
  const double width = shape.p + shape.q;
  const Cost streamed{kStreamed, 5 * width * width * sizeof(double), 2 * shape.n * width * width};
  const bool streams = streamed.bytes < direct.bytes && shape.n > 2 * width &&
                       can_stream(measure, shape.call.context.options());
  return streams ? streamed : direct;
}

struct ShapeCount {
  Shape shape;
  double inputs;
};

/// The distinct shapes among a grid's rows and among its columns.
struct GridShapes {
  std::vector<ShapeCount> rows;
  std::vector<ShapeCount> columns;
  bool is_square = false;  ///< the columns are the rows' own inputs, which are reduced once
};

void count_shape(std::vector<ShapeCount>& counts, Shape shape) {
  auto found = std::ranges::find(counts, shape, &ShapeCount::shape);
  if (found == counts.end()) found = counts.insert(found, {shape, 0});
  found->inputs += 1;
}

Cost grid_cost(const NamedMeasure& named, const GridShapes& shapes, const SharedWork* shared,
               const Context& context) {
  const bool transposed = transposes(named.prep);
  const auto prepared = [&](Shape shape) {
    return transposed ? Shape{shape.columns, shape.rows} : shape;
  };
  CallShape call{{}, shared, context};
  for (const auto& [y, y_count] : shapes.columns) {
    if (shapes.is_square) {
      call.grid.pairs += y_count;  // each with itself
    } else {
      call.grid.add_inputs(prepared(y), y_count);
    }
  }
  for (const auto& [x, x_count] : shapes.rows) {
    call.grid.add_inputs(prepared(x), x_count);
    for (const auto& [y, y_count] : shapes.columns) {
      const double partners = shapes.is_square ? (y_count - (x == y ? 1 : 0)) / 2 : y_count;
      call.grid.add_pairs(prepared(x), prepared(y), x_count * partners);
    }
  }
  Cost total{"", -1, 0};
  for (const auto& [x, x_count] : shapes.rows) {
    for (const auto& [y, y_count] : shapes.columns) {
      const Cost cost = cost_within(
          *named.measure, {prepared(named.reverse ? y : x), prepared(named.reverse ? x : y), call});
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

std::optional<Origin> stand_in_origin(const Measure& measure) {
  if (measure.needs() == Needs::covariance) return Origin::mean;
  if (measure.needs() == Needs::covariance_and_means) return Origin::zero;
  return std::nullopt;
}

Measures fit_to_memory(Measures measures, const Layout& layout, const Context& context) {
  GridShapes shapes;
  for (const Layer& layer : layout.rows())
    count_shape(shapes.rows, layer.representation.input()->shape());
  for (const Layer& layer : layout.columns())
    count_shape(shapes.columns, layer.representation.input()->shape());
  const Budget& budget = *context.budget();
  for (MeasurePtr& named : measures) {
    // Sharing saves operations but no memory, so it is not worked out here.
    const Cost cost = grid_cost(*named, shapes, nullptr, context);
    if (cost.bytes > real(budget.limit())) throw MemoryLimitError(refusal_of(*named, cost, budget));
    const auto origin = stand_in_origin(*named->measure);
    if (cost.route == kStreamed && origin)
      named = named->with(std::make_unique<StreamedMeasure>(named, *origin));
  }
  return measures;
}

std::vector<Plan> plan(const std::vector<Shape>& rows, const std::vector<Shape>& columns,
                       const std::vector<std::string>& measures, const Options& options) {
  if (rows.empty()) refuse("there is nothing to compare: a set of inputs is empty");
  GridShapes shapes{.rows = {}, .columns = {}, .is_square = columns.empty()};
  for (const Shape shape : rows) count_shape(shapes.rows, shape);
  for (const Shape shape : shapes.is_square ? rows : columns) count_shape(shapes.columns, shape);
  Call call(options, 0);
  const Context context(call);
  const Budget& budget = *context.budget();
  const Measures all = find_measures(measures, {}, options.controls);
  std::vector<Plan> plans;
  for (const MeasurePtr& named : all) {
    SharedWork shared(options);
    for (const MeasurePtr& other : all) {
      if (other->prep == named->prep && other->reverse == named->reverse)
        other->measure->plan(shared);
    }
    const Cost cost = grid_cost(*named, shapes, &shared, context);
    plans.push_back({named->name, cost,
                     cost.bytes > real(budget.limit()) ? refusal_of(*named, cost, budget) : ""});
  }
  return plans;
}

}  // namespace similis
