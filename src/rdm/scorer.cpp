#include "rdm/scorer.hpp"

#include <cmath>

#include "rdm/condensed.hpp"
#include "rdm/stacks.hpp"
#include "representation/scaled_reader.hpp"

namespace similis::rdm {
namespace {

/// Whether a repeated entry can be given a weight, in place of being copied.
bool takes_weights(const Method& method) {
  return method.is_bilinear() && !method.product.whitened;
}

/// Scales the entries to below 1, so that their squares stay in range. Returns the factor that was
/// taken out, or 0 if all are zero.
double take_out_unit(Buffer<double>& entries) {
  const auto [least, greatest] = simd::loops().bounds(entries.data(), entries.size());
  const double largest = std::max(-least, greatest);
  const double scale = unit_scale(largest);
  for (double& value : entries) value *= scale;
  return largest == 0 ? 0 : 1 / scale;
}

}  // namespace

Selection::Selection(const Method& method, const std::vector<size_t>& counts,
                     const std::vector<bool>& observed) {
  const size_t n = counts.size();
  const bool weighted = takes_weights(method) && std::ranges::max(counts) > 1;
  const auto has = [&](size_t i, size_t j) {
    return i != j &&
           (observed.empty() || observed[pair_position(std::min(i, j), std::max(i, j), n)]);
  };
  for (size_t i = 0; i < n; ++i) {
    bool has_entry = false;
    for (size_t j = 0; j < n && counts[i] > 0 && !has_entry; ++j)
      has_entry = counts[j] > 0 && has(i, j);
    if (has_entry) conditions.insert(conditions.end(), weighted ? 1 : counts[i], i);
  }
  positions.reserve(count_pairs(conditions.size()));
  for_each_pair(conditions.size(), [&](size_t, size_t a, size_t b) {
    const size_t i = conditions[a];
    const size_t j = conditions[b];
    if (!weighted) present.push_back(has(i, j));
    if (!has(i, j)) return;
    positions.push_back(pair_position(i, j, n));
    if (weighted) weights.push_back(real(counts[i] * counts[j]));
  });
  if (positions.size() == count_pairs(conditions.size())) present.clear();
}

Buffer<double> Selection::take(std::span<const double> rdm, const Context& context) const {
  Buffer<double> entries(context.budget(), positions.size());
  std::ranges::transform(positions, entries.begin(),
                         [&](size_t position) { return rdm[position]; });
  return entries;
}

Scorer::Scorer(const Method& method, const Selection& selection, const Matrix& sigma,
               const Context& context)
    : method_(&method), selection_(&selection) {
  if (method.decomposes() && !selection.present.empty())
    refuse(method.name,
           " needs complete RDMs: whole conditions may be missing, but no single entries");
  if (!method.reads_sigma()) return;
  const Matrix ones =
      Matrix::of(1, selection.conditions.size(), context, [](size_t, size_t) { return 1.0; });
  if (method.product.whitened)
    whitening_ = make_whitening(sigma.size() > 0 ? sigma : ones, selection.present, context);
  if (method.preparation == Preparation::second_moments)
    noise_ = sigma_contrasts(sigma.size() > 0 ? sigma : ones, context);
}

bool Scorer::reads_summand(Role role) const {
  if (method_->preparation == Preparation::entries) return true;
  return role == Role::model &&
         (method_->is_bilinear() || method_->preparation == Preparation::second_moments);
}

Buffer<double> Scorer::dual_of(const Buffer<double>& entries, const Context& context) const {
  Buffer<double> dual = entries.copy(context.budget());
  const std::vector<double>& weights = selection_->weights;
  for (size_t k = 0; k < weights.size(); ++k) dual[k] *= weights[k];
  if (whitening_) whitening_->solve(dual, context);
  return dual;
}

void Scorer::normalise(Prepared& rdm, const Context& context) const {
  Buffer<double>& entries = rdm.summand;
  const std::vector<double>& weights = selection_->weights;
  const auto [least, greatest] = simd::loops().bounds(entries.data(), entries.size());
  const double scale = unit_scale(std::max(-least, greatest));
  const double origin =
      method_->product.centred ? least : 0;  // so that a constant becomes exactly 0
  for (double& value : entries) value = (value - origin) * scale;
  if (method_->product.centred) {
    const double mean = weights.empty() ? sum_of(entries) / real(entries.size())
                                        : dot(entries, weights) / sum_of(weights);
    for (double& value : entries) value -= mean;
  }
  rdm.dual = dual_of(entries, context);
  const double norm = std::sqrt(std::max(0.0, dot(entries, rdm.dual)));
  rdm.degenerate = norm == 0;
  rdm.norm = norm / scale;
  const double factor = rdm.degenerate ? 0 : 1 / norm;
  for (double& value : entries) value *= factor;
  for (double& value : rdm.dual) value *= factor;
}

void Scorer::rank(Prepared& rdm, const Context& context) const {
  const std::vector<double>& weights = selection_->weights;
  const size_t size = rdm.summand.size();
  const double total = weights.empty() ? real(size) : sum_of(weights);
  Buffer<double> ranks(context.budget(), size);
  // Ranks are doubled and centred, so that they are integers and their sums are exact.
  Sorter sorter(size, context);
  if (weights.empty()) {
    sorter.rank(rdm.summand, [&](size_t index, size_t, Range group) {
      ranks[index] = real(2 * group.begin + group.size) - total;
    });
  } else {
    Buffer<size_t> members(context.budget(), size);
    double below = 0;
    double through = 0;
    sorter.rank(rdm.summand, [&](size_t index, size_t position, Range group) {
      members[position] = index;
      through += weights[index];
      if (position + 1 < group.end()) return;
      for (size_t k = group.begin; k < group.end(); ++k)
        ranks[members[k]] = below + through - total;
      below = through;
    });
  }
  rdm.summand = std::move(ranks);
  rdm.dual = dual_of(rdm.summand, context);
  const double squares = dot(rdm.summand, rdm.dual);
  rdm.degenerate = squares == 0;
  rdm.scale = rdm.degenerate
                  ? 0
                  : 1 / std::sqrt(method_->divides_by_count ? (total * total * total - total) / 3
                                                            : squares);
}

Prepared Scorer::prepare(Buffer<double> entries, Role role, const Context& context,
                         double unit) const {
  Prepared rdm;
  rdm.summand = std::move(entries);
  switch (method_->preparation) {
    case Preparation::entries:
      rdm.norm = unit * take_out_unit(rdm.summand);
      break;
    case Preparation::unit_vector:
      normalise(rdm, context);
      break;
    case Preparation::ranks:
      rank(rdm, context);
      break;
    case Preparation::ordering:
      rdm.degenerate = rdm.ordering.emplace(rdm.summand, context).is_constant();
      rdm.ordering->centred_ranks(rdm.summand);
      break;
    case Preparation::kernel_root:
      rdm.degenerate =
          rdm.root.emplace(rdm.summand, context).trace <= 0 && method_->closer == Direction::higher;
      rdm.norm = unit;
      break;
    case Preparation::second_moments:
      if (role == Role::data)
        rdm.degenerate = !rdm.target.emplace(rdm.summand, noise_, context).is_defined();
      break;
  }
  if (role == Role::model) rdm.dual = {};
  return rdm;
}

double Scorer::score(const Prepared& model, const Prepared& data, const Context& context) const {
  if (method_->is_bilinear())
    return std::clamp(dot(model.summand, data.dual) * model.scale * data.scale, -1.0, 1.0);
  if (model.ordering && data.ordering)
    return kendall_tau(*model.ordering, *data.ordering, method_->tau, context);
  if (data.target) return -data.target->distance(model.summand, context);
  if (model.root && data.root)
    return method_->score_roots(bures_terms(*model.root, *data.root, context), model.norm,
                                data.norm);
  return entry_distance(model.summand, model.norm, data.summand, data.norm);
}

}  // namespace similis::rdm
