#include "group/enhancer.hpp"

#include <cmath>
#include <utility>

#include "algorithms/ranking.hpp"

namespace similis::group {
namespace {

constexpr std::uint32_t kNotJoined = ~std::uint32_t{0};
// Beyond this many steps, their sum and the integral agree to ten digits.
constexpr size_t kSummedSteps = 65536;

}  // namespace

TfceWeights::TfceWeights(const Settings& settings, size_t points)
    : power_(settings.height_power), step_(settings.step), sums_(1) {
  for (size_t size = 0; size <= points; ++size)
    extents_.push_back(std::pow(real(size), settings.extent_power));
  for (size_t k = 1; k <= kSummedSteps && step_ > 0; ++k)
    sums_.push_back(sums_.back() + std::pow(real(k) * step_, power_) * step_);
}

double TfceWeights::integral(double t) const {
  return (power_ == 2 ? t * t * t : std::pow(t, power_ + 1)) / (power_ + 1);
}

double TfceWeights::height(double t) const {
  if (step_ == 0) return integral(t);
  const double steps = std::max(std::ceil(t / step_) - 1, 0.0);
  if (steps <= real(kSummedSteps)) return sums_[static_cast<size_t>(steps)];
  return sums_.back() + integral((steps + 0.5) * step_) -
         integral((real(kSummedSteps) + 0.5) * step_);
}

Enhancer::Enhancer(const Adjacency& adjacency, const TfceWeights* weights)
    : adjacency_(adjacency), weights_(weights), positions_(adjacency.nodes(), kNotJoined) {}

std::uint32_t Enhancer::find(std::uint32_t position) {
  while (sets_[position].link != position) {
    sets_[position].link = sets_[sets_[position].link].link;
    position = sets_[position].link;
  }
  return position;
}

void Enhancer::order(const Context& context) {
  if (weights_ == nullptr || pending_.empty()) return raised_.swap(pending_);
  raised_.resize(pending_.size());
  heights_.resize(pending_.size());
  std::ranges::transform(pending_, heights_.begin(), [](const Raised& one) { return -one.t; });
  Sorter(heights_.size(), context).rank(heights_, [&](size_t index, size_t position, Range) {
    raised_[position] = pending_[index];
  });
}

/// Leaves as each point's statistic the mass, or the weighted size, of its cluster as it joined.
void Enhancer::grow_tree() {
  sets_.resize(raised_.size());
  for (std::uint32_t k = 0; k < raised_.size(); ++k) {
    double mass = raised_[k].t;
    std::uint32_t root = k;
    sets_[k] = {k, 1, k};
    for (const std::uint32_t neighbour : adjacency_.around(raised_[k].point)) {
      if (positions_[neighbour] == kNotJoined) continue;
      std::uint32_t other = find(positions_[neighbour]);
      if (other == root) continue;
      Raised& below = raised_[sets_[other].top];
      below.above = k;
      mass += below.statistic;
      if (sets_[other].size > sets_[root].size) std::swap(other, root);
      sets_[other].link = root;
      sets_[root].size += sets_[other].size;
    }
    sets_[root].top = raised_[k].above = positions_[raised_[k].point] = k;
    raised_[k].statistic = weights_ == nullptr ? mass : weights_->extent(sets_[root].size);
  }
}

std::span<const Raised> Enhancer::finish(const Context& context) {
  order(context);
  pending_.clear();
  grow_tree();
  for (size_t k = raised_.size(); k-- > 0;) {
    Raised& one = raised_[k];
    positions_[one.point] = kNotJoined;
    if (weights_ == nullptr) {
      one.statistic = raised_[one.above].statistic;
      continue;
    }
    heights_[k] = weights_->height(one.t);
    one.statistic = one.above == k ? one.statistic * heights_[k]
                                   : one.statistic * (heights_[k] - heights_[one.above]) +
                                         raised_[one.above].statistic;
  }
  return raised_;
}

}  // namespace similis::group
