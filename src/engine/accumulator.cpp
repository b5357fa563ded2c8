#include <similis/accumulator.hpp>

#include <cmath>

#include "catalog/registry.hpp"
#include "engine/planner.hpp"
#include "kernels/estimator.hpp"
#include "linalg/serial_blas.hpp"
#include "measures/scoring.hpp"
#include "representation/row_summary.hpp"
#include "representation/scaled_reader.hpp"
#include "representation/validation.hpp"

namespace similis {
namespace {

bool is_linear_cka(const ParsedName& parsed) {
  return parsed.form().word == "cka" && !parsed.sets("kernel") && !parsed.sets("batch") &&
         !parsed.sets("epsilon");
}

/// With fewer rows than columns a summary would be larger than they are, and would hide their
/// number.
size_t rows_to_wait_for(size_t columns) { return std::max<size_t>(columns + 2, 256); }

std::pair<BlockReaderPtr, BlockReaderPtr> waiting_sides(const Accumulator::State& state) {
  const BlockReaderPtr both = borrow_matrix(state.waiting.view());
  const Range rows{0, both->rows()};
  const size_t p = state.summary.x_columns;
  return {slice(both, {rows, {0, p}}), slice(both, {rows, {p, state.summary.y_columns}})};
}

void summarise_waiting(Accumulator::State& state) {
  if (state.waiting.rows == 0) return;
  const auto [x, y] = waiting_sides(state);
  const Options unstoppable;  // half a step would count some rows twice
  Call call(unstoppable);
  add_rows(state.summary, *x, *y, Context(call));
  state.waiting.rows = 0;
  state.waiting.values.clear();
}

void add_batch(Accumulator::State& state, const BlockReader& x, const BlockReader& y,
               const Context& context) {
  Table& waiting = state.waiting;
  if (waiting.columns > 0 &&
      (x.columns() != state.summary.x_columns || y.columns() != state.summary.y_columns)) {
    refuse("these rows have ", x.columns(), " and ", y.columns(), " columns, but those before had ",
           state.summary.x_columns, " and ", state.summary.y_columns);
  }
  context.require(Accumulator::bytes(x.columns(), y.columns()));
  state.summary.x_columns = x.columns();
  state.summary.y_columns = y.columns();
  waiting.columns = x.columns() + y.columns();
  if (x.rows() >= rows_to_wait_for(waiting.columns)) {
    RowSummary longer = state.summary;  // so that a stopped call adds nothing
    add_rows(longer, x, y, context);
    state.summary = std::move(longer);
    return;
  }
  if (x.rows() == 0) return;
  waiting.values.resize((waiting.rows + x.rows()) * waiting.columns);
  double* next = &waiting.values[waiting.rows * waiting.columns];
  x.read({{0, x.rows()}, {0, x.columns()}}, next, waiting.columns);
  y.read({{0, y.rows()}, {0, y.columns()}}, next + x.columns(), waiting.columns);
  waiting.rows += x.rows();
  if (waiting.rows >= rows_to_wait_for(waiting.columns)) summarise_waiting(state);
}

/// CKA under the estimators that leave out the diagonal, which rows that stand in do not keep.
class OffDiagonalCka final : public Measure {
 public:
  OffDiagonalCka(const ParsedName& parsed, const RowSummary& summary)
      : song_(parsed.choice<Estimator>("hsic") == Estimator::song),
        scoring_(parsed),
        summary_(summary) {}

  [[nodiscard]] Score score(const Cell& cell, const Context& context) const override {
    const double n = real(summary_.count);
    const auto hsic = [&](size_t a, size_t b) {
      const KernelMoments m(summary_, a, b, context);
      const double value =
          song_ ? m.product - n / (n - 2) * m.diagonals + m.traces / ((n - 1) * (n - 2))
                : m.product - m.diagonals;
      if (a == b && value <= 1e-12 * m.product)
        throw Undefined("its centred kernel matrix is 0, as when all rows or all but one are equal",
                        a == 0 ? &cell.x : &cell.y);
      return value;
    };
    const double norms = std::sqrt(hsic(0, 0)) * std::sqrt(hsic(1, 1));
    return {scoring_(Cosine::of(hsic(0, 1) / norms), true_norm(cell.x, Origin::mean, context),
                     true_norm(cell.y, Origin::mean, context))};
  }

 private:
  bool song_;
  Scoring scoring_;
  const RowSummary& summary_;
};

}  // namespace

bool can_accumulate(std::string_view measure) {
  const MeasurePtr named = resolve_measure(measure);
  return named->prep.empty() && (is_linear_cka(named->settings) || needs_only_covariance(*named));
}

double Accumulator::bytes(size_t x_columns, size_t y_columns) {
  const double width = real(x_columns + y_columns + 2);
  return width * (4 * width + 1024) * sizeof(double);
}

Accumulator::Accumulator(const std::vector<std::string>& measures, State state)
    : state_(std::move(state)) {
  for (const MeasurePtr& named : find_measures(measures, {})) {
    if (!can_accumulate(measures_.emplace_back(named->name)))
      refuse(named->name,
             " needs the rows themselves. An accumulator takes linear cka, procrustes, "
             "shape_metric, cca, svcca and regression with a fixed penalty, without prep or cv");
  }
  const RowSummary& summary = state_.summary;
  const size_t width = summary.count == 0 ? 0 : summary.x_columns + summary.y_columns + 2;
  if (summary.origin.size() != width || summary.mean.size() != width ||
      summary.triangle.size() != width * width ||
      state_.waiting.columns != summary.x_columns + summary.y_columns ||
      state_.waiting.values.size() != state_.waiting.rows * state_.waiting.columns)
    refuse("the parts of this state do not fit each other");
}

void Accumulator::update(const MatrixView& x, const MatrixView& y, const Options& options) {
  if (x.rows != y.rows)
    refuse("a batch needs the same rows in X and Y, but has ", x.rows, " and ", y.rows);
  if (x.rows == 0) return;
  Call call(options, real(x.rows) * std::pow(real(x.columns + y.columns), 2));
  const Context context(call);
  const std::array sides = {input_over(x), input_over(y)};
  for (const CachedMatrix& side : sides) {
    if (const auto fault = side.get(FindFault{}, context); !fault->empty())
      refuse_as(fault->kind, &side == sides.data() ? "X" : "Y", " of this batch ", fault->text);
  }
  const SerialBlas serial(context.threads() == 1 ? std::pow(real(x.columns + y.columns), 3) : 0);
  add_batch(state_, *sides[0].reader(), *sides[1].reader(), context);
}

void Accumulator::merge(const Accumulator& other, const Options& options) {
  if (other.measures_ != measures_) refuse("accumulators of different measures cannot be merged");
  if (other.rows() == 0) return;
  Call call(options);
  const Context context(call);
  const SerialBlas serial(context.threads() == 1 ? kInfinity : 0);
  State added = other.state_;
  const auto [x, y] = waiting_sides(added);
  add_batch(state_, *x, *y, context);
  merge_summaries(state_.summary, std::move(added.summary), context);
}

Scores Accumulator::scores(const Options& options, const std::string& x_label,
                           const std::string& y_label) const {
  if (rows() == 0) refuse("there is nothing to score: no rows have been added");
  Options quiet = options;
  quiet.cautions = state_.summary.count == 0;
  Call call(quiet);
  const Context context(call);
  Measures measures = find_measures(measures_, {});
  State whole = state_;
  std::pair<CachedMatrixPtr, CachedMatrixPtr> inputs;
  if (whole.summary.count == 0) {
    const auto [x, y] = waiting_sides(whole);
    inputs = {std::make_shared<CachedMatrix>(x, Kind::features, false, Reuse::once),
              std::make_shared<CachedMatrix>(y, Kind::features, false, Reuse::once)};
  } else {
    summarise_waiting(whole);
    inputs = stand_ins(whole.summary, context);
    for (MeasurePtr& named : measures) {
      // CKA is symmetric, so `reverse` is dropped.
      if (named->settings.sets("hsic"))
        named =
            named->with(std::make_unique<OffDiagonalCka>(named->settings, whole.summary), false);
    }
  }
  const std::vector<Layer> x = {{x_label, Representation(inputs.first)}};
  const std::vector<Layer> y = {{y_label, Representation(inputs.second)}};
  return score_grid(Layout(x, y), measures, context);
}

}  // namespace similis
