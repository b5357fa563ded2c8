#include "engine/engine.hpp"

#include <cmath>

#include "catalog/registry.hpp"
#include "engine/checks.hpp"
#include "engine/planner.hpp"
#include "linalg/serial_blas.hpp"
#include "representation/prep.hpp"
#include "support/text.hpp"

namespace similis {
namespace {

/// Measures that see the same inputs and the same pairs, and so can share work.
struct Group {
  std::vector<size_t> prep;
  bool reverse;
  bool symmetric;
  bool alone;
  std::vector<size_t> members = {};
  Grid grid = {};
  std::vector<size_t> pair_of_cell = {};
};

struct Outcome {
  double value = kNaN;
  std::string remark;  ///< the reason for a NaN, or else a caution
  bool trivial = false;
};

std::vector<Group> group_measures(const Measures& measures, const Layout& layout) {
  std::vector<Group> groups;
  for (size_t m = 0; m < measures.size(); ++m) {
    const NamedMeasure& named = *measures[m];
    const bool symmetric = named.traits.symmetric && layout.overlaps();
    const bool alone = named.measure->runs_alone();
    auto group = std::ranges::find_if(groups, [&](const Group& other) {
      return other.prep == named.prep && other.reverse == named.reverse &&
             other.symmetric == symmetric && other.alone == alone;
    });
    if (group == groups.end())
      group = groups.insert(group, {named.prep, named.reverse, symmetric, alone});
    group->members.push_back(m);
  }
  return groups;
}

void prepare_group(Group& group, const Measures& measures, const Layout& layout,
                   const Context& context) {
  Layout::Pairing pairing = layout.pairing(group.reverse, group.symmetric);
  group.grid = {layout.inputs(), std::move(pairing.pairs)};
  group.pair_of_cell = std::move(pairing.pair_of_cell);
  for (CachedMatrixPtr& input : group.grid.inputs)
    input = apply_prep(std::move(input), group.prep, context);
  for (const size_t m : group.members) check_rows(group.grid, *measures[m], layout);
}

Outcome score_cell(const Measure& measure, const Cell& cell, Pair pair, const Layout& layout,
                   const Context& context) {
  try {
    if (measure.pairs_rows() && cell.x.rows() != cell.y.rows()) {
      throw Undefined(concat("prep leaves ", layout.name(pair.x), " with ", cell.x.rows(),
                             " rows and ", layout.name(pair.y), " with ", cell.y.rows()));
    }
    Score score = measure.score(cell, context);
    if (std::isfinite(score.value)) return {score.value, std::move(score.caution), score.trivial};
    return {kNaN, "the value lies beyond the range of float64; rescale the inputs"};
  } catch (const Undefined& undefined) {
    if (undefined.culprit == nullptr) return {kNaN, undefined.what()};
    return {kNaN, concat(layout.name(undefined.culprit == &cell.x ? pair.x : pair.y), ": ",
                         undefined.what())};
  }
}

void reduce_inputs(const Group& group, const Measures& measures, const SharedWork& shared,
                   const Context& context) {
  const Grid& grid = group.grid;
  std::vector<bool> is_x(grid.inputs.size());
  for (const Pair pair : grid.pairs) is_x[pair.x] = true;
  const Context per_input = context.split(grid.inputs.size() * group.members.size());
  context.for_each(grid.inputs.size(), [&](size_t i, size_t) {
    for (const size_t m : group.members) {
      const Measure& measure = *measures[m]->measure;
      try {
        if (is_x[i] || measure.reduces_y()) measure.reduce(*grid.inputs[i], shared, per_input);
      } catch (const Undefined&) {
        continue;  // each of its pairs will meet it again, and report it
      }
    }
  });
}

/// The outcome of each pair under each member, member after member.
std::vector<Outcome> run_group(const Group& group, const Measures& measures, const Layout& layout,
                               std::vector<Detail>* details, const Context& context) {
  const Grid& grid = group.grid;
  SharedWork shared(context.options());
  for (const size_t m : group.members) measures[m]->measure->plan(shared);
  const double shared_share = shared.empty() ? 0 : 0.9;
  shared.run(grid, context.step(shared_share));

  const Context rest = context.step((1 - shared_share) / 2);
  reduce_inputs(group, measures, shared, rest);

  const size_t pairs = grid.pairs.size();
  const Context per_pair = context.step(0).split(pairs);
  std::vector<Outcome> outcomes(group.members.size() * pairs);
  context.for_each(pairs, [&](size_t index, size_t) {
    const Pair pair = grid.pairs[index];
    const Cell cell{*grid.inputs[pair.x],
                    *grid.inputs[pair.y],
                    *layout.inputs()[pair.x],
                    *layout.inputs()[pair.y],
                    index,
                    shared,
                    details};
    for (size_t k = 0; k < group.members.size(); ++k) {
      outcomes[k * pairs + index] =
          score_cell(*measures[group.members[k]]->measure, cell, pair, layout, per_pair);
    }
    rest.advance(1 / real(pairs));
  });
  return outcomes;
}

void record(const Group& group, const std::vector<Outcome>& outcomes, Scores& scores) {
  const size_t cells = group.pair_of_cell.size();
  for (size_t k = 0; k < group.members.size(); ++k) {
    const size_t m = group.members[k];
    for (size_t cell = 0; cell < cells; ++cell) {
      const auto& [value, remark, trivial] =
          outcomes[k * group.grid.pairs.size() + group.pair_of_cell[cell]];
      scores.values[m * cells + cell] = value;
      if (remark.empty()) continue;
      Remark made{m, cell / scores.columns.size(), cell % scores.columns.size(), remark, trivial};
      if (std::isnan(value)) made.kind = RemarkKind::undefined;
      (std::isnan(value) ? scores.undefined : scores.cautions).push_back(std::move(made));
    }
  }
}

}  // namespace

Measures find_measures(const std::vector<std::string>& names,
                       const std::vector<CachedMatrixPtr>& inputs) {
  if (names.empty()) refuse("no measure is given");
  Measures measures;
  const auto add = [&](MeasurePtr measure) {
    if (std::ranges::find(measures, measure->name, &NamedMeasure::name) == measures.end())
      measures.push_back(std::move(measure));
  };
  for (const std::string& name : names) {
    if (name != kEveryFamily) {
      add(resolve_measure(name));
      continue;
    }
    for (const Family& family : family_table()) {
      auto named = find_measure(family.declaration.examples.front());
      const auto is_taken = [&](const CachedMatrixPtr& input) {
        return named->accepts(input->kind());
      };
      if (std::ranges::all_of(inputs, is_taken)) add(std::move(named));
    }
  }
  return measures;
}

double rough_operations(const Layout& layout) {
  double operations = 0;
  for (const CachedMatrixPtr& input : layout.inputs()) {
    const double side = real(std::max(input->rows(), input->columns()));
    operations += side * real(input->rows()) * real(input->columns() + 16 + layout.inputs().size());
  }
  return operations;
}

void check_inputs(const Layout& layout, const Measures& measures, const Context& context) {
  for (const MeasurePtr& measure : measures) check_kinds(layout, *measure);
  fit_to_memory(measures, layout, context);  // refuses before anything is read
  check_entries(layout, context);
}

Scores score_grid(const Layout& layout, const Measures& given, const Context& context,
                  std::vector<Detail>* details) {
  const Measures measures = fit_to_memory(given, layout, context);
  std::vector<Group> groups = group_measures(measures, layout);
  for (Group& group : groups) prepare_group(group, measures, layout, context);
  const bool uses_blas =
      std::ranges::any_of(measures, [](const auto& one) { return one->measure->uses_blas(); });
  const SerialBlas serial(uses_blas ? rough_operations(layout) : 0);

  Scores scores;
  for (const MeasurePtr& measure : measures) scores.measures.push_back(measure->name);
  for (const Layer& layer : layout.rows()) scores.rows.push_back(layer.label);
  for (const Layer& layer : layout.columns()) scores.columns.push_back(layer.label);
  scores.values.resize(measures.size() * scores.rows.size() * scores.columns.size());
  for (const Group& group : groups) {
    const Context share = context.step(1 / real(groups.size()));
    record(group, run_group(group, measures, layout, details, group.alone ? share.serial() : share),
           scores);
  }
  if (groups.size() > 1) {
    std::ranges::stable_sort(scores.undefined, {}, &Remark::measure);
    std::ranges::stable_sort(scores.cautions, {}, &Remark::measure);
  }
  return scores;
}

}  // namespace similis
