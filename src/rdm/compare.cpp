// All pairs of two stacks of RDMs. Each RDM is prepared once: whitened, ranked or decomposed.
#include <cmath>

#include <similis/rdm.hpp>

#include "linalg/serial_blas.hpp"
#include "rdm/scorer.hpp"
#include "rdm/stacks.hpp"
#include "support/text.hpp"

namespace similis::rdm {
namespace {

/// `pairs` holds the scores, and a 0 in `selves` marks an RDM that the method cannot score.
using Outcome = Products;

Outcome blank_outcome(const Stacks& stacks) {
  const auto& [first, second] = stacks.sides;
  return {std::vector<double>(first.size() * second.size()),
          {std::vector<double>(first.size(), 1), std::vector<double>(second.size(), 1)}};
}

/// Keeps the smaller stack prepared, and takes the RDMs of the other one at a time. It calls
/// prepare(side, index, slot) for each RDM, and score(first, second) for each pair.
template <class Prepare, class ScorePair>
void score_pairs(const Stacks& stacks, const Prepare& prepare, const ScorePair& score,
                 Outcome& outcome, const Context& context) {
  const size_t kept = stacks.sides[0].size() < stacks.sides[1].size() ? 0 : 1;
  std::vector<decltype(prepare(0, 0, 0))> held(stacks.sides[kept].size());
  context.for_each(held.size(),
                   [&](size_t index, size_t slot) { held[index] = prepare(kept, index, slot); });
  context.for_each(stacks.sides[1 - kept].size(), [&](size_t index, size_t slot) {
    const auto passing = prepare(1 - kept, index, slot);
    // Short RDMs are not worth the hand-over to another thread.
    const bool alone = stacks.sides[1 - kept].size() >= 8 * context.threads();
    (alone ? context.serial() : context).for_each(held.size(), [&](size_t other, size_t) {
      const size_t i = kept == 0 ? other : index;
      const size_t j = kept == 0 ? index : other;
      outcome.pairs[i * stacks.sides[1].size() + j] =
          kept == 0 ? score(held[other], passing) : score(passing, held[other]);
    });
    context.advance(1 / real(stacks.sides[1 - kept].size()));
  });
}

Outcome score_prepared(const Stacks& stacks, const Method& method,
                       const ComparisonSettings& settings, const Context& context) {
  const SerialBlas serial(method.decomposes() || method.is_bilinear()
                              ? std::pow(real(stacks.conditions.size()), 3)
                              : 0);
  Selection selection;
  selection.conditions = stacks.conditions;
  selection.present = stacks.observed;
  const Scorer scorer(method, selection,
                      method.reads_sigma() ? read_sigma(settings.sigma_k, stacks.conditions,
                                                        stacks.all_conditions, context)
                                           : Matrix(),
                      context);
  Outcome outcome = blank_outcome(stacks);
  const auto prepare = [&](size_t side, size_t index, size_t /*slot*/) {
    const Scorer::Role role = side == 0 ? Scorer::Role::model : Scorer::Role::data;
    Prepared rdm = scorer.prepare(stacks.sides[side].read(index, context), role, context,
                                  1 / stacks.sides[side].scales[index]);
    if (rdm.degenerate) outcome.selves[side][index] = 0;
    if (!scorer.reads_summand(role)) rdm.summand = {};  // nothing is pooled here
    return rdm;
  };
  const auto score = [&](const Prepared& model, const Prepared& data) {
    return scorer.score(model, data, context);
  };
  score_pairs(stacks, prepare, score, outcome, context);
  return outcome;
}

/// Sorts the RDMs of both stacks from the threads of a loop. Each thread keeps its buffers, since
/// fresh memory costs as much as a pass of the sort.
class StackSorter {
 public:
  StackSorter(const Stacks& stacks, const std::array<MatrixView, 2>& views, const Context& outer)
      : stacks_(stacks),
        views_(views),
        entries_(stacks.sides[0].entries->columns()),
        context_(outer.with_scratch(Sorter::bytes(entries_) + real(entries_ * sizeof(double)))),
        copies_(context_, entries_),
        sorters_(context_.threads()) {}

  /// That of the loop.
  [[nodiscard]] const Context& context() const { return context_; }

  /// The result is the slot's own, until its next sort.
  const Sorter& sort(size_t side, size_t index, size_t slot) {
    std::optional<Sorter>& own = sorters_[slot];
    Sorter& sorter = own ? *own : own.emplace(entries_, context_);
    sorter.sort({read(side, index, slot), entries_});
    return sorter;
  }

 private:
  /// Complete RDMs in float64 are sorted where they lie.
  const double* read(size_t side, size_t index, size_t slot) {
    const MatrixView& view = views_[side];
    if (view.element == Element::float64 && view.column_stride == 1 && view.columns == entries_)
      return static_cast<const double*>(view.data) +
             static_cast<std::ptrdiff_t>(index) * view.row_stride;
    stacks_.sides[side].entries->read({{index, 1}, {0, entries_}}, copies_[slot], entries_);
    return copies_[slot];
  }

  const Stacks& stacks_;
  const std::array<MatrixView, 2>& views_;
  size_t entries_;
  Context context_;
  Scratch<double> copies_;
  std::vector<std::optional<Sorter>> sorters_;
};

Outcome rank_correlations(const Stacks& stacks, StackSorter& sorter, const Method& method) {
  const Context& context = sorter.context();
  const size_t entries = stacks.sides[0].entries->columns();
  const size_t first_size = stacks.sides[0].size();
  const size_t rdms = first_size + stacks.sides[1].size();
  Buffer<std::int32_t> ranks(context.budget(), rdms * entries);
  context.for_each(rdms, [&](size_t rdm, size_t slot) {
    const size_t side = rdm < first_size ? 0 : 1;
    sorter.sort(side, rdm - side * first_size, slot).centred_ranks(&ranks[rdm * entries]);
    context.advance(0.8 / real(rdms));
  });
  Outcome outcome =
      multiply_stacks(*borrow_matrix({ranks.data(), first_size, entries}),
                      *borrow_matrix({&ranks[first_size * entries], rdms - first_size, entries}),
                      {}, context.step(0.2));
  method.score_ranks(outcome, entries);
  return outcome;
}

Outcome kendall_correlations(const Stacks& stacks, StackSorter& sorter, const Method& method) {
  const Context& context = sorter.context();
  Outcome outcome = blank_outcome(stacks);
  const auto prepare = [&](size_t side, size_t index, size_t slot) {
    Ordering ordering(sorter.sort(side, index, slot), context);
    if (ordering.is_constant()) outcome.selves[side][index] = 0;
    return ordering;
  };
  const auto score = [&](const Ordering& x, const Ordering& y) {
    return kendall_tau(x, y, method.tau, context);
  };
  score_pairs(stacks, prepare, score, outcome, context);
  return outcome;
}

Outcome run_method(const std::array<MatrixView, 2>& views, const Method& method,
                   const ComparisonSettings& settings, const Context& context) {
  const BlockReaderPtr first = borrow_matrix(views[0]);
  const BlockReaderPtr second = borrow_matrix(views[1]);
  const bool streams = method.preparation == Preparation::unit_vector &&
                       !(method.product.whitened && settings.sigma_k);
  if (streams) {
    // Most stacks are complete and ordinary, and looking first would double their cost.
    Outcome outcome = multiply_stacks(*first, *second, method.product, context);
    if (outcome.is_regular()) {
      outcome.normalise();
      return outcome;
    }
  }
  const Stacks stacks = survey(first, second, settings.drop_missing, context);
  if (streams && (!method.product.whitened || stacks.observed.empty())) {
    Outcome outcome = multiply_stacks(*stacks.sides[0].entries, *stacks.sides[1].entries,
                                      method.product, context);
    outcome.normalise();
    return outcome;
  }
  if (!method.uses_ranks()) return score_prepared(stacks, method, settings, context);
  StackSorter sorter(stacks, views, context);
  return (method.preparation == Preparation::ranks ? rank_correlations : kendall_correlations)(
      stacks, sorter, method);
}

}  // namespace

Comparison compare(const MatrixView& first, const MatrixView& second, std::string_view method,
                   const ComparisonSettings& settings, const Options& options) {
  const Method& chosen = find_method(method);
  check_stacks(first, second);
  Call call(options, chosen.operations_per_entry() * real(first.rows) * real(second.rows) *
                         real(first.columns));
  Outcome outcome = run_method({first, second}, chosen, settings, Context(call));
  Comparison comparison{{first.rows, second.rows, std::move(outcome.pairs)}, {}};
  for (size_t side = 0; side < 2; ++side) {
    for (size_t index = 0; index < outcome.selves[side].size(); ++index) {
      if (outcome.selves[side][index] <= 0)
        comparison.degenerate.push_back({side, index, chosen.degeneracy()});
    }
  }
  call.finish();
  return comparison;
}

}  // namespace similis::rdm
