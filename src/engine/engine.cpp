#include "engine/engine.hpp"

#include <cmath>

#include "catalog/registry.hpp"
#include "engine/causes.hpp"
#include "engine/checks.hpp"
#include "engine/input_cautions.hpp"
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
  std::vector<CachedMatrixPtr> inputs = {};  ///< the layout's, after `prep`
  std::vector<Layer> controls = {};          ///< after `prep`, if a member needs them
};

struct Outcome {
  double value = kNaN;
  std::string remark;  ///< the reason for a NaN, or else a caution
  RemarkKind kind = RemarkKind::undefined;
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
  group.inputs = layout.inputs();
  for (CachedMatrixPtr& input : group.inputs)
    input = apply_prep(std::move(input), group.prep, context);
  for (const size_t m : group.members) check_rows(group.inputs, *measures[m], layout);
  if (std::ranges::none_of(group.members, [&](size_t m) { return measures[m]->needs_controls(); }))
    return;
  for (const auto& [label, control] : context.options().controls) {
    group.controls.push_back(
        {label, Representation(apply_prep(control.input(), group.prep, context))});
  }
}

Outcome score_cell(const Measure& measure, const Cell& cell, Pair pair, const Layout& layout,
                   const Context& context) {
  try {
    if (measure.pairs_rows() && cell.x.sample_count() != cell.y.sample_count()) {
      throw Undefined(concat("prep leaves ", layout.name(pair.x), " with ", cell.x.rows(),
                             " rows and ", layout.name(pair.y), " with ", cell.y.rows()));
    }
    Score score = measure.score(cell, context);
    if (std::isfinite(score.value)) return {score.value, std::move(score.caution), score.kind};
    return {kNaN, "the value lies beyond the range of float64; rescale the inputs"};
  } catch (const Undefined& undefined) {
    if (undefined.culprit == nullptr) return {kNaN, undefined.what()};
    return {kNaN, concat(layout.name(undefined.culprit == &cell.x ? pair.x : pair.y), ": ",
                         undefined.what())};
  }
}

void reduce_inputs(const Group& group, const Grid& grid, const Measures& measures,
                   const SharedWork& shared, const Context& context) {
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
std::vector<Outcome> run_block(const Group& group, const Layout::Pairing& pairing,
                               const Measures& measures, const Layout& layout,
                               std::vector<Detail>* details, const Context& context) {
  const Grid& grid = pairing.grid;
  SharedWork shared(context.options());
  for (const size_t m : group.members) measures[m]->measure->plan(shared);
  const double shared_share = shared.empty() ? 0 : 0.9;
  shared.run(grid, context.step(shared_share));

  const Context rest = context.step((1 - shared_share) / 2);
  reduce_inputs(group, grid, measures, shared, rest);

  const size_t pairs = grid.pairs.size();
  const Context per_pair = rest.split(pairs);
  std::vector<Outcome> outcomes(group.members.size() * pairs);
  context.for_each(pairs, [&](size_t index, size_t) {
    const auto [x, y] = grid.pairs[index];
    const Pair pair{pairing.input_of[x], pairing.input_of[y]};
    const Cell cell{*grid.inputs[x],
                    *grid.inputs[y],
                    *layout.inputs()[pair.x],
                    *layout.inputs()[pair.y],
                    index,
                    shared,
                    details,
                    group.controls};
    double unreported = 1;
    for (size_t k = 0; k < group.members.size(); ++k) {
      const Measure& measure = *measures[group.members[k]]->measure;
      const double share = measure.searches() ? 1 / real(group.members.size()) : 0;
      outcomes[k * pairs + index] = score_cell(measure, cell, pair, layout, per_pair.step(share));
      unreported -= share;
    }
    per_pair.advance(unreported);
  });
  return outcomes;
}

/// Where the outcomes of a block go.
struct Destination {
  Block block;
  bool mirrored;  ///< whether they also fill the block's image across the diagonal
  Scores& scores;
  CauseTable& causes;
};

void record(const Group& group, const Layout::Pairing& pairing,
            const std::vector<Outcome>& outcomes, const Destination& to) {
  const size_t width = to.scores.columns.size();
  for (size_t k = 0; k < group.members.size(); ++k) {
    const size_t m = group.members[k];
    double* values = &to.scores.values[m * to.scores.rows.size() * width];
    auto pair = pairing.pair_of_cell.begin();
    for (size_t row = to.block.rows.begin; row < to.block.rows.end(); ++row) {
      for (size_t column = to.block.columns.begin; column < to.block.columns.end(); ++column) {
        const auto& [value, remark, kind] = outcomes[k * pairing.grid.pairs.size() + *pair++];
        const size_t cell = row * width + column;
        const size_t image = column * width + row;
        values[cell] = value;
        if (to.mirrored) values[image] = value;
        if (remark.empty()) continue;
        std::vector<std::uint32_t>& cells = to.causes.cells_of(m, kind, remark);
        cells.push_back(static_cast<std::uint32_t>(cell));
        if (to.mirrored) cells.push_back(static_cast<std::uint32_t>(image));
      }
    }
  }
}

/// What is held for each pair while it is scored is many times its score, so a grid of very many
/// inputs goes by blocks. Inputs keep their caches from one block to the next.
Shape block_shape(const Group& group, const Layout& layout, const Context& context) {
  constexpr double kBytesPerScore = 640;
  constexpr double kMostBytes = 128e6;
  constexpr double kLeastCells = 32 * 32;
  const double bytes = std::min(kMostBytes, real(context.budget()->limit()) / 8);
  const double cells = std::max(kLeastCells, bytes / (kBytesPerScore * real(group.members.size())));
  const Shape whole{layout.rows().size(), layout.columns().size()};
  if (real(whole.rows * whole.columns) <= cells) return whole;
  const auto side = static_cast<size_t>(std::sqrt(cells));
  return {side, side};
}

void run_group(const Group& group, const Measures& measures, const Layout& layout, Scores& scores,
               CauseTable& causes, std::vector<Detail>* details, const Context& context) {
  const Range rows{0, layout.rows().size()};
  const Range columns{0, layout.columns().size()};
  const Shape shape = block_shape(group, layout, context);
  const bool mirrors = group.symmetric && layout.is_square();
  for (size_t i = 0; i < rows.pieces(shape.rows); ++i) {
    for (size_t j = mirrors ? i : 0; j < columns.pieces(shape.columns); ++j) {
      const Block block{rows.piece(i, shape.rows), columns.piece(j, shape.columns)};
      const bool mirrored = mirrors && i != j;
      Layout::Pairing pairing = layout.pairing(block, group.reverse, group.symmetric);
      for (size_t k = 0; k < pairing.input_of.size(); ++k)
        pairing.grid.inputs[k] = group.inputs[pairing.input_of[k]];
      const double share = real(pairing.pair_of_cell.size()) / real(rows.size * columns.size);
      const Context own = context.step(mirrored ? 2 * share : share);
      record(group, pairing, run_block(group, pairing, measures, layout, details, own),
             {block, mirrored, scores, causes});
    }
  }
  if (context.options().cautions)
    caution_of_inputs(group.inputs, layout, measures, group.members, scores, causes, context);
}

/// Any matrix could be read as one trial, but only a design says that its rows are steps in time.
bool is_meant_for(const NamedMeasure& named, const std::vector<CachedMatrixPtr>& inputs,
                  std::span<const Layer> controls) {
  if (named.needs_controls() && controls.empty()) return false;
  if (inputs.empty()) return named.measure->design() == RowDesign::samples;
  return std::ranges::all_of(inputs, [&](const CachedMatrixPtr& input) {
    return named.accepts(input->kind()) && named.measure->design() == input->design();
  });
}

}  // namespace

Measures find_measures(const std::vector<std::string>& names,
                       const std::vector<CachedMatrixPtr>& inputs,
                       std::span<const Layer> controls) {
  if (names.empty()) refuse("no measure is given; name at least one, such as cka");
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
      if (is_meant_for(*named, inputs, controls)) add(std::move(named));
    }
  }
  return measures;
}

double rough_operations(const Layout& layout, const Measures& measures) {
  if (std::ranges::any_of(measures, [](const auto& one) { return one->measure->searches(); }))
    return kInfinity;
  double operations = 0;
  for (const CachedMatrixPtr& input : layout.inputs()) {
    const double side = real(std::max(input->rows(), input->columns()));
    operations += side * real(input->rows()) * real(input->columns() + 16 + layout.inputs().size());
  }
  return operations;
}

Measures check_inputs(const Layout& layout, const Measures& measures, const Context& context) {
  for (const MeasurePtr& measure : measures) check_kinds(layout, *measure);
  const double cells = real(layout.rows().size()) * real(layout.columns().size());
  if (cells > real(std::numeric_limits<std::uint32_t>::max()))
    refuse("a grid has fewer than 2³² cells, not ", cells, "; compare fewer inputs at a time");
  context.require(real(measures.size()) * cells * sizeof(double));
  Measures fitted = fit_to_memory(measures, layout, context);  // refuses before anything is read
  check_entries(layout, context);
  check_controls(layout, measures, context);
  return fitted;
}

Scores score_grid(const Layout& layout, const Measures& measures, const Context& context) {
  return score_fitted(layout, fit_to_memory(measures, layout, context), context, nullptr);
}

Scores score_fitted(const Layout& layout, const Measures& measures, const Context& context,
                    std::vector<Detail>* details) {
  std::vector<Group> groups = group_measures(measures, layout);
  for (Group& group : groups) prepare_group(group, measures, layout, context);
  const bool uses_blas =
      std::ranges::any_of(measures, [](const auto& one) { return one->measure->uses_blas(); });
  const SerialBlas serial(uses_blas ? rough_operations(layout, measures) : 0);

  Scores scores;
  for (const MeasurePtr& measure : measures) scores.measures.push_back(measure->name);
  for (const Layer& layer : layout.rows()) scores.rows.push_back(layer.label);
  for (const Layer& layer : layout.columns()) scores.columns.push_back(layer.label);
  scores.values.resize(measures.size() * scores.rows.size() * scores.columns.size());
  CauseTable causes;
  for (const Group& group : groups) {
    const Context share = context.step(1 / real(groups.size()));
    run_group(group, measures, layout, scores, causes, details,
              group.alone ? share.serial() : share);
  }
  scores.causes = causes.take();
  return scores;
}

}  // namespace similis
