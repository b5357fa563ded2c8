// Runs a grid of inputs × inputs × measures.
#include <cmath>

#include <similis/compare.hpp>

#include "engine/layout.hpp"
#include "measures/table.hpp"
#include "representation/prep.hpp"
#include "representation/validation.hpp"
#include "support/text.hpp"

namespace similis {
namespace {

using Measures = std::vector<std::shared_ptr<const NamedMeasure>>;

/// Measures that see the same inputs and the same pairs, and so can share work.
struct Group {
  std::vector<size_t> prep;
  bool reverse;
  bool symmetric;
  std::vector<size_t> members = {};
  Grid grid = {};
  std::vector<size_t> pair_of_cell = {};
};

struct Outcome {
  double value = kNaN;
  std::string remark;  ///< the reason for a NaN, or else a caution
};

Measures find_measures(const std::vector<std::string>& names) {
  if (names.empty()) refuse("no measure is given");
  Measures measures;
  for (const std::string& name : names) {
    auto measure = find_measure(name);
    if (std::ranges::find(measures, measure->name, &NamedMeasure::name) == measures.end()) {
      measures.push_back(std::move(measure));
    }
  }
  return measures;
}

std::vector<Group> group_measures(const Measures& measures, const Layout& layout) {
  std::vector<Group> groups;
  for (size_t m = 0; m < measures.size(); ++m) {
    const NamedMeasure& named = *measures[m];
    const bool symmetric = named.traits.symmetric && layout.overlaps();
    auto group = std::ranges::find_if(groups, [&](const Group& other) {
      return other.prep == named.prep && other.reverse == named.reverse &&
             other.symmetric == symmetric;
    });
    if (group == groups.end()) group = groups.insert(group, {named.prep, named.reverse, symmetric});
    group->members.push_back(m);
  }
  return groups;
}

void check_kinds(const Layout& layout, const Measures& measures) {
  for (size_t i = 0; i < layout.inputs().size(); ++i) {
    const Kind kind = layout.inputs()[i]->kind();
    for (const auto& named : measures) {
      if (named->measure->accepts(kind) && (kind == Kind::features || named->prep.empty()))
        continue;
      refuse(named->name, " needs samples × features, but ", layout.name(i), " is a precomputed ",
             kind == Kind::rdm ? "RDM" : "kernel");
    }
  }
}

void check_entries(const Layout& layout, const Context& context) {
  const std::vector<InputPtr>& inputs = layout.inputs();
  std::vector<std::shared_ptr<const std::string>> faults(inputs.size());
  context.for_each(inputs.size(),
                   [&](size_t i, size_t) { faults[i] = inputs[i]->get(FindFault{}, context); });
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (!faults[i]->empty()) refuse(layout.name(i), " ", *faults[i]);
  }
}

void check_rows(const Grid& grid, const NamedMeasure& named, const Layout& layout) {
  for (const auto [x, y] : grid.pairs) {
    if (grid.inputs[x]->rows() == grid.inputs[y]->rows()) continue;
    const auto shape = [&](size_t i) {
      return concat(layout.name(i), " is ", grid.inputs[i]->rows(), " × ",
                    grid.inputs[i]->columns());
    };
    refuse(named.settings.form().word,
           " pairs rows, so the inputs need the same number of them, but ",
           named.prep.empty() ? "" : "after prep ", shape(x), " and ", shape(y));
  }
}

void prepare_group(Group& group, const Measures& measures, const Layout& layout,
                   const Context& context) {
  Layout::Pairing pairing = layout.pairing(group.reverse, group.symmetric);
  group.grid = {layout.inputs(), std::move(pairing.pairs)};
  group.pair_of_cell = std::move(pairing.pair_of_cell);
  for (InputPtr& input : group.grid.inputs)
    input = apply_prep(std::move(input), group.prep, context);
  check_rows(group.grid, *measures[group.members.front()], layout);
}

Outcome score_cell(const Measure& measure, const Cell& cell, Pair pair, const Layout& layout,
                   const Context& context) {
  try {
    Score score = measure.score(cell, context);
    if (std::isfinite(score.value)) return {score.value, std::move(score.caution)};
    return {kNaN, "the value lies beyond the range of float64; rescale the inputs"};
  } catch (const Undefined& undefined) {
    if (undefined.culprit == nullptr) return {kNaN, undefined.what()};
    return {kNaN, concat(layout.name(undefined.culprit == &cell.x ? pair.x : pair.y), ": ",
                         undefined.what())};
  }
}

/// The outcome of each pair under each member, member after member.
std::vector<Outcome> run_group(const Group& group, const Measures& measures, const Layout& layout,
                               const Context& context) {
  const Grid& grid = group.grid;
  SharedWork shared(context.options());
  for (const size_t m : group.members) measures[m]->measure->plan(shared);
  const double shared_share = shared.empty() ? 0 : 0.9;
  shared.run(grid, context.step(shared_share));

  const Context rest = context.step((1 - shared_share) / 2);
  const Context per_input = rest.split(grid.inputs.size() * group.members.size());
  context.for_each(grid.inputs.size(), [&](size_t i, size_t) {
    for (const size_t m : group.members) {
      try {
        measures[m]->measure->reduce(*grid.inputs[i], per_input);
      } catch (const Undefined&) {
        continue;  // each of its pairs will meet it again, and report it
      }
    }
  });

  const size_t pairs = grid.pairs.size();
  const Context per_pair = context.step(0).split(pairs);
  std::vector<Outcome> outcomes(group.members.size() * pairs);
  context.for_each(pairs, [&](size_t index, size_t) {
    const Pair pair = grid.pairs[index];
    const Cell cell{*grid.inputs[pair.x], *grid.inputs[pair.y], index, shared};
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
      const auto& [value, remark] =
          outcomes[k * group.grid.pairs.size() + group.pair_of_cell[cell]];
      scores.values[m * cells + cell] = value;
      if (remark.empty()) continue;
      (std::isnan(value) ? scores.undefined : scores.cautions)
          .push_back({m, cell / scores.columns.size(), cell % scores.columns.size(), remark});
    }
  }
}

double rough_operations(const Layout& layout) {
  double operations = 0;
  for (const InputPtr& input : layout.inputs()) {
    const double side = real(std::max(input->rows(), input->columns()));
    operations += side * real(input->rows()) * real(input->columns() + 16 + layout.inputs().size());
  }
  return operations;
}

}  // namespace

Scores pairwise(const std::vector<Layer>& rows, const std::vector<Layer>& columns,
                const std::vector<std::string>& measures, const Options& options) {
  const Measures named = find_measures(measures);
  if (rows.empty() || columns.empty())
    refuse("there is nothing to compare: a set of inputs is empty");
  const Layout layout(rows, columns);
  Call call(options, rough_operations(layout));
  const Context context(call);
  check_kinds(layout, named);
  check_entries(layout, context);
  std::vector<Group> groups = group_measures(named, layout);
  for (Group& group : groups) prepare_group(group, named, layout, context);

  Scores scores;
  for (const auto& measure : named) scores.measures.push_back(measure->name);
  for (const Layer& layer : rows) scores.rows.push_back(layer.label);
  for (const Layer& layer : columns) scores.columns.push_back(layer.label);
  scores.values.resize(named.size() * rows.size() * columns.size());
  for (const Group& group : groups) {
    record(group, run_group(group, named, layout, context.step(1 / real(groups.size()))), scores);
  }
  if (groups.size() > 1) {
    std::ranges::stable_sort(scores.undefined, {}, &Remark::measure);
    std::ranges::stable_sort(scores.cautions, {}, &Remark::measure);
  }
  call.finish();
  return scores;
}

double compare(const Representation& x, const Representation& y, std::string_view measure,
               const Options& options) {
  return pairwise({{"X", x}}, {{"Y", y}}, {std::string(measure)}, options).values.front();
}

double compare(const MatrixView& x, const MatrixView& y, std::string_view measure,
               const Options& options) {
  return compare(Representation::borrow(x), Representation::borrow(y), measure, options);
}

}  // namespace similis
