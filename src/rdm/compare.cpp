// All pairs of two stacks of RDMs. Each RDM is prepared once: whitened, ranked or decomposed.
#include <cmath>

#include <similis/rdm.hpp>

#include "linalg/serial_blas.hpp"
#include "rdm/bures.hpp"
#include "rdm/methods.hpp"
#include "rdm/riemann.hpp"
#include "rdm/stacks.hpp"
#include "rdm/whitening.hpp"
#include "simd/dispatch.hpp"
#include "support/text.hpp"

namespace similis::rdm {
namespace {

/// Here `selves` only says, by a 0, which RDMs are degenerate.
using Outcome = Products;

Outcome blank_outcome(const Stacks& stacks) {
  const auto& [first, second] = stacks.sides;
  return {std::vector<double>(first.size() * second.size()),
          {std::vector<double>(first.size(), 1), std::vector<double>(second.size(), 1)}};
}

SerialBlas hold_blas(const Stacks& stacks) {
  return SerialBlas(std::pow(real(stacks.conditions.size()), 3));
}

/// Keeps the smaller stack prepared, and takes the RDMs of the other one at a time.
/// prepare(side, index, entries) may mark the RDM in the outcome; score(x, y, i, j) gives a cell.
template <class Prepare, class ScorePair>
void score_prepared(const Stacks& stacks, Outcome& outcome, const Context& context,
                    const Prepare& prepare, const ScorePair& score) {
  const size_t kept = stacks.sides[0].size() < stacks.sides[1].size() ? 0 : 1;
  const auto prepared = [&](size_t side, size_t index) {
    return prepare(side, index, stacks.sides[side].read(index, context));
  };
  std::vector<std::optional<decltype(prepared(0, 0))>> held(stacks.sides[kept].size());
  context.for_each(held.size(),
                   [&](size_t index, size_t) { held[index].emplace(prepared(kept, index)); });
  context.for_each(stacks.sides[1 - kept].size(), [&](size_t index, size_t) {
    const auto passing = prepared(1 - kept, index);
    // Short RDMs are not worth the hand-over to another thread.
    const bool alone = stacks.sides[1 - kept].size() >= 8 * context.threads();
    (alone ? context.serial() : context).for_each(held.size(), [&](size_t other, size_t) {
      const size_t i = kept == 0 ? other : index;
      const size_t j = kept == 0 ? index : other;
      outcome.pairs[i * stacks.sides[1].size() + j] =
          kept == 0 ? score(*held[other], passing, i, j) : score(passing, *held[other], i, j);
    });
    context.advance(1 / real(stacks.sides[1 - kept].size()));
  });
}

void centre(Buffer<double>& entries) {
  const double first = entries[0];  // so that a constant becomes exactly 0
  for (double& value : entries) value -= first;
  const double mean = simd::loops().sum(entries.data(), entries.size()) / real(entries.size());
  for (double& value : entries) value -= mean;
}

Outcome whitened_cosines(const Stacks& stacks, bool centred, const Matrix& sigma,
                         const Context& context) {
  const SerialBlas serial = hold_blas(stacks);
  const auto whitening = make_whitening(sigma, stacks.observed, context);
  const auto dot = [](const Buffer<double>& a, const Buffer<double>& b) {
    return simd::typed<double>().dot(a.data(), b.data(), a.size());
  };
  Outcome outcome = blank_outcome(stacks);
  score_prepared(
      stacks, outcome, context,
      [&](size_t side, size_t index, Buffer<double> entries) {
        if (centred) centre(entries);
        Buffer<double> solved(context.budget(), entries.size());
        std::ranges::copy(entries, solved.begin());
        whitening->solve(solved, context);
        outcome.selves[side][index] = dot(entries, solved);
        return side == 0 ? std::move(entries) : std::move(solved);
      },
      [&](const auto& x, const auto& solved_y, size_t, size_t) { return dot(x, solved_y); });
  outcome.normalise();
  return outcome;
}

Outcome rank_correlations(const Stacks& stacks, Method::Kind kind, const Context& outer) {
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
  correlate_ranks(outcome, kind, entries);
  return outcome;
}

Outcome kendall_correlations(const Stacks& stacks, Tau variant, const Context& context) {
  Outcome outcome = blank_outcome(stacks);
  score_prepared(
      stacks, outcome, context,
      [&](size_t side, size_t index, const Buffer<double>& entries) {
        Ordering ordering(entries, context);
        if (ordering.is_constant()) outcome.selves[side][index] = 0;
        return ordering;
      },
      [&](const Ordering& x, const Ordering& y, size_t, size_t) {
        return kendall_tau(x, y, variant, context);
      });
  return outcome;
}

Outcome bures_scores(const Stacks& stacks, bool metric, const Context& context) {
  const SerialBlas serial = hold_blas(stacks);
  Outcome outcome = blank_outcome(stacks);
  score_prepared(
      stacks, outcome, context,
      [&](size_t side, size_t index, const Buffer<double>& entries) {
        KernelRoot root(entries, context);
        if (!metric) outcome.selves[side][index] = root.trace;
        return root;
      },
      [&](const KernelRoot& x, const KernelRoot& y, size_t i, size_t j) {
        const BuresTerms terms = bures_terms(x, y, context);
        return metric ? terms.squared_distance(1 / stacks.sides[0].scales[i],
                                               1 / stacks.sides[1].scales[j])
                      : terms.similarity();
      });
  return outcome;
}

Outcome riemann_scores(const Stacks& stacks, const Matrix& sigma, const Context& context) {
  const SerialBlas serial = hold_blas(stacks);
  const Matrix noise = sigma_contrasts(sigma, context);
  Outcome outcome = blank_outcome(stacks);
  context.for_each(stacks.sides[1].size(), [&](size_t j, size_t) {
    const RiemannTarget target(stacks.sides[1].read(j, context), noise, context);
    if (!target.is_defined()) outcome.selves[1][j] = 0;
    context.for_each(stacks.sides[0].size(), [&](size_t i, size_t) {
      outcome.pairs[i * stacks.sides[1].size() + j] =
          -target.distance(stacks.sides[0].read(i, context), context);
      context.advance(1 / real(outcome.pairs.size()));
    });
  });
  return outcome;
}

Outcome run_method(const SourcePtr& first, const SourcePtr& second, const Method& method,
                   const ComparisonSettings& settings, const Context& context) {
  using Kind = Method::Kind;
  const bool streams =
      method.kind == Kind::cosine && !(method.product.whitened && settings.sigma_k);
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
  const auto sigma = [&] { return read_sigma(settings.sigma_k, stacks, context); };
  if (method.kind == Kind::cosine)
    return whitened_cosines(stacks, method.product.centred, sigma(), context);
  if (method.kind == Kind::tau) return kendall_correlations(stacks, method.tau, context);
  if (method.kind == Kind::spearman || method.kind == Kind::rho_a)
    return rank_correlations(stacks, method.kind, context);
  if (!stacks.observed.empty()) {
    refuse(method.name,
           " needs complete RDMs: whole conditions may be missing, but no single entries");
  }
  if (method.kind == Kind::riemann) return riemann_scores(stacks, sigma(), context);
  return bures_scores(stacks, method.kind == Kind::bures_metric, context);
}

}  // namespace

Comparison compare(const MatrixView& first, const MatrixView& second, std::string_view method,
                   const ComparisonSettings& settings, const Options& options) {
  const Method& chosen = find_method(method);
  const size_t conditions = count_conditions(first.columns);
  if (count_conditions(second.columns) != conditions) {
    refuse("conditions are matched by position, but the first RDMs have ", conditions,
           " and the second ", count_conditions(second.columns));
  }
  if (first.rows == 0 || second.rows == 0)
    refuse("there is nothing to compare: a stack holds no RDM");
  if (conditions < 2) refuse("there is nothing to compare: the RDMs have no entries");
  const double per_entry = chosen.kind == Method::Kind::riemann  ? 1000
                           : chosen.kind == Method::Kind::cosine ? 2
                                                                 : 100;
  Call call(options, per_entry * real(first.rows) * real(second.rows) * real(first.columns));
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
