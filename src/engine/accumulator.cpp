#include <similis/accumulator.hpp>

#include <cmath>

#include "catalog/registry.hpp"
#include "engine/causes.hpp"
#include "engine/planner.hpp"
#include "linalg/serial_blas.hpp"
#include "representation/row_summary.hpp"
#include "representation/validation.hpp"

namespace similis {
namespace {

/// The end of a sentence that starts with the measure's name; empty if it can be accumulated.
std::string why_not_accumulated(const NamedMeasure& named) {
  const Needs needs = named.measure->needs();
  if (stand_in_origin(*named.measure))
    return named.prep.empty() ? "" : "needs the rows themselves, for prep";
  return concat("needs the rows themselves", needs == Needs::kernel ? ", for its kernel matrix"
                                             : needs == Needs::neighbours
                                                 ? ", to find their neighbours"
                                                 : "");
}

/// Rows are kept as they are until there are this many. A summary of fewer rows than columns would
/// be larger than the rows, and its stand-ins would outnumber them.
size_t rows_to_wait_for(size_t columns) { return std::max<size_t>(columns + 2, 256); }

struct WaitingSides {
  BlockReaderPtr x;
  BlockReaderPtr y;
};

WaitingSides waiting_sides(const Accumulator::State& state) {
  const BlockReaderPtr both = borrow_matrix(state.waiting.view());
  const Range rows{0, both->rows()};
  const size_t p = state.summary.x_columns;
  return {slice(both, {rows, {0, p}}), slice(both, {rows, {p, state.summary.y_columns}})};
}

void summarise_waiting(Accumulator::State& state) {
  if (state.waiting.rows == 0) return;
  const auto [x, y] = waiting_sides(state);
  const Options unstoppable;  // a step that stopped midway would count some rows twice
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

/// Copies the scores of some measures of one pair to their places among all the measures.
void place_scores(Scores part, const std::vector<size_t>& places, Scores& all) {
  for (size_t k = 0; k < places.size(); ++k) all.values[places[k]] = part.values[k];
  for (Cause& cause : part.causes) {
    cause.measure = places[cause.measure];
    all.causes.push_back(std::move(cause));
  }
  std::ranges::stable_sort(all.causes, {}, &Cause::measure);
}

}  // namespace

bool can_accumulate(std::string_view measure) {
  return why_not_accumulated(*resolve_measure(measure)).empty();
}

double Accumulator::bytes(size_t x_columns, size_t y_columns) {
  const double width = real(x_columns + y_columns + 2);
  return width * (4 * width + 1024) * sizeof(double);
}

Accumulator::Accumulator(const std::vector<std::string>& measures, State state)
    : state_(std::move(state)) {
  for (const MeasurePtr& named : find_measures(measures, {})) {
    if (const std::string reason = why_not_accumulated(*named); !reason.empty())
      refuse(named->name, " ", reason,
             ". An accumulator keeps only the means and the covariance of the columns");
    measures_.push_back(named->name);
  }
  const RowSummary& summary = state_.summary;
  const size_t width = summary.count == 0 ? 0 : summary.x_columns + summary.y_columns + 2;
  if (summary.origin.size() != width || summary.mean.size() != width ||
      summary.triangle.size() != width * width ||
      state_.waiting.columns != summary.x_columns + summary.y_columns ||
      state_.waiting.values.size() != state_.waiting.rows * state_.waiting.columns)
    refuse(
        "the parts of this state do not fit each other, so it cannot be restored; it may have been "
        "damaged");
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
  if (other.measures_ != measures_)
    refuse(
        "accumulators of different measures cannot be merged; make both with the same list of "
        "measures");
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
  if (rows() == 0) refuse("there is nothing to score: no rows have been added; call update first");
  Call call(options);
  const Context context(call);
  const Measures measures = find_measures(measures_, {});
  const auto score_pair = [&](const CachedMatrixPtr& x, const CachedMatrixPtr& y,
                              const Measures& some) {
    const std::vector<Layer> row = {{x_label, Representation(x)}};
    const std::vector<Layer> column = {{y_label, Representation(y)}};
    return score_grid(Layout(row, column), some, context);
  };
  if (state_.summary.count == 0) {
    const auto [x, y] = waiting_sides(state_);
    return with_remarks_listed(score_pair(
        std::make_shared<CachedMatrix>(x, Kind::features, false, Reuse::once),
        std::make_shared<CachedMatrix>(y, Kind::features, false, Reuse::once), measures));
  }
  State whole = state_;
  summarise_waiting(whole);
  const auto summary = std::make_shared<const RowSummary>(std::move(whole.summary));
  Scores scores;
  scores.measures = measures_;
  scores.rows = {x_label};
  scores.columns = {y_label};
  scores.values.resize(measures.size());
  for (const Origin origin : {Origin::mean, Origin::zero}) {
    Measures some;
    std::vector<size_t> places;
    for (size_t m = 0; m < measures.size(); ++m) {
      if (stand_in_origin(*measures[m]->measure) != origin) continue;
      some.push_back(measures[m]);
      places.push_back(m);
    }
    if (some.empty()) continue;
    const StandIns pair = stand_ins(summary, origin, context);
    place_scores(score_pair(pair.x, pair.y, some), places, scores);
  }
  return with_remarks_listed(std::move(scores));
}

}  // namespace similis
