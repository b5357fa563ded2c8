#include "rdm/scorer.hpp"

#include <cmath>

#include "rdm/condensed.hpp"
#include "rdm/stacks.hpp"
#include "representation/scaled_reader.hpp"

namespace similis::rdm {
namespace {

using MethodKind = Method::Kind;

bool takes_weights(const Method& method) {
  return method.kind == MethodKind::spearman || method.kind == MethodKind::rho_a ||
         (method.kind == MethodKind::cosine && !method.product.whitened);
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
  const bool is_geometric = !is_bilinear() && method.kind != MethodKind::tau;
  if (is_geometric && !selection.present.empty())
    refuse(method.name,
           " needs complete RDMs: whole conditions may be missing, but no single entries");
  if (!method.reads_sigma()) return;
  const Matrix ones =
      Matrix::of(1, selection.conditions.size(), context, [](size_t, size_t) { return 1.0; });
  if (method.product.whitened)
    whitening_ = make_whitening(sigma.size() > 0 ? sigma : ones, selection.present, context);
  if (method.kind == MethodKind::riemann)
    noise_ = sigma_contrasts(sigma.size() > 0 ? sigma : ones, context);
}

bool Scorer::is_bilinear() const {
  return method_->kind == MethodKind::cosine || takes_weights(*method_);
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
  // Twice the mean rank, less the mean of those, which keeps sums of ranks exact.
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
  rdm.scale = rdm.degenerate ? 0
                             : 1 / std::sqrt(method_->kind == MethodKind::spearman
                                                 ? squares
                                                 : (total * total * total - total) / 3);
}

Prepared Scorer::prepare(Buffer<double> entries, Role role, const Context& context,
                         double unit) const {
  Prepared rdm;
  rdm.summand = std::move(entries);
  if (method_->kind == MethodKind::cosine) {
    normalise(rdm, context);
  } else if (method_->kind == MethodKind::tau) {
    rdm.degenerate = rdm.ordering.emplace(rdm.summand, context).is_constant();
    rdm.ordering->centred_ranks(rdm.summand);
  } else if (is_bilinear()) {
    rank(rdm, context);
  } else if (method_->kind == MethodKind::riemann) {
    if (role == Role::data)
      rdm.degenerate = !rdm.target.emplace(rdm.summand, noise_, context).is_defined();
  } else {
    rdm.degenerate =
        rdm.root.emplace(rdm.summand, context).trace <= 0 && method_->kind == MethodKind::bures;
    rdm.norm = unit;
  }
  if (role == Role::model) rdm.dual = {};
  return rdm;
}

double Scorer::score(const Prepared& model, const Prepared& data, const Context& context) const {
  if (is_bilinear())
    return std::clamp(dot(model.summand, data.dual) * model.scale * data.scale, -1.0, 1.0);
  if (model.ordering) return kendall_tau(*model.ordering, *data.ordering, method_->tau, context);
  if (data.target) return -data.target->distance(model.summand, context);
  const BuresTerms terms = bures_terms(*model.root, *data.root, context);
  return method_->kind == MethodKind::bures ? terms.similarity()
                                            : terms.squared_distance(model.norm, data.norm);
}

}  // namespace similis::rdm
