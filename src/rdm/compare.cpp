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

/// Keeps the smaller stack prepared, and takes the RDMs of the other one at a time.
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
  const size_t kept = stacks.sides[0].size() < stacks.sides[1].size() ? 0 : 1;
  const auto prepare = [&](size_t side, size_t index) {
    const Scorer::Role role = side == 0 ? Scorer::Role::model : Scorer::Role::data;
    Prepared rdm = scorer.prepare(stacks.sides[side].read(index, context), role, context,
                                  1 / stacks.sides[side].scales[index]);
    if (rdm.degenerate) outcome.selves[side][index] = 0;
    if (!scorer.reads_summand(role)) rdm.summand = {};  // nothing is pooled here
    return rdm;
  };
  std::vector<Prepared> held(stacks.sides[kept].size());
  context.for_each(held.size(), [&](size_t index, size_t) { held[index] = prepare(kept, index); });
  context.for_each(stacks.sides[1 - kept].size(), [&](size_t index, size_t) {
    const Prepared passing = prepare(1 - kept, index);
    // Short RDMs are not worth the hand-over to another thread.
    const bool alone = stacks.sides[1 - kept].size() >= 8 * context.threads();
    (alone ? context.serial() : context).for_each(held.size(), [&](size_t other, size_t) {
      const size_t i = kept == 0 ? other : index;
      const size_t j = kept == 0 ? index : other;
      outcome.pairs[i * stacks.sides[1].size() + j] =
          kept == 0 ? scorer.score(held[other], passing, context)
                    : scorer.score(passing, held[other], context);
    });
    context.advance(1 / real(stacks.sides[1 - kept].size()));
  });
  return outcome;
}

Outcome rank_correlations(const Stacks& stacks, const Method& method, const Context& outer) {
  const size_t entries = stacks.sides[0].entries->columns();
  const size_t first_size = stacks.sides[0].size();
  const size_t rdms = first_size + stacks.sides[1].size();
  const Context context =
      outer.with_scratch(Sorter::bytes(entries) + real(entries * sizeof(double)));
  Buffer<std::int32_t> ranks(context.budget(), rdms * entries);
  Scratch<double> values(context, entries);
  std::vector<std::optional<Sorter>> sorters(context.threads());
  context.for_each(rdms, [&](size_t rdm, size_t slot) {
    if (!sorters[slot]) sorters[slot].emplace(entries, context);
    const size_t side = rdm < first_size ? 0 : 1;
    stacks.sides[side].entries->read({{rdm - side * first_size, 1}, {0, entries}}, values[slot],
                                     entries);
    sorters[slot]->centred_ranks({values[slot], entries}, &ranks[rdm * entries]);
    context.advance(0.8 / real(rdms));
  });
  Outcome outcome =
      multiply_stacks(*borrow_matrix({ranks.data(), first_size, entries}),
                      *borrow_matrix({&ranks[first_size * entries], rdms - first_size, entries}),
                      {}, outer.step(0.2));
  method.score_ranks(outcome, entries);
  return outcome;
}

Outcome run_method(const BlockReaderPtr& first, const BlockReaderPtr& second, const Method& method,
                   const ComparisonSettings& settings, const Context& context) {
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
  if (method.preparation == Preparation::ranks) return rank_correlations(stacks, method, context);
  return score_prepared(stacks, method, settings, context);
}

}  // namespace

Comparison compare(const MatrixView& first, const MatrixView& second, std::string_view method,
                   const ComparisonSettings& settings, const Options& options) {
  const Method& chosen = find_method(method);
  check_stacks(first, second);
  Call call(options, chosen.operations_per_entry() * real(first.rows) * real(second.rows) *
                         real(first.columns));
  Outcome outcome =
      run_method(borrow_matrix(first), borrow_matrix(second), chosen, settings, Context(call));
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
