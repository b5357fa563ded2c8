#include "kernels/kernel_angle_work.hpp"

#include <map>

#include "kernels/shuffled.hpp"
#include "kernels/stand_in_angles.hpp"
#include "support/text.hpp"

namespace similis {
namespace {

constexpr size_t kLeastBatch = 4;

using Results = std::vector<std::vector<KernelAngle>>;

/// The logarithm of √(a² + b²), and the shares of that which a and b are.
struct Pooled {
  Pooled(double log_a, double log_b) : log_norm(std::max(log_a, log_b)) {
    if (log_norm == -kInfinity) return;
    const double a = std::exp(log_a - log_norm);
    const double b = std::exp(log_b - log_norm);
    const double norm = std::hypot(a, b);
    log_norm += std::log(norm);
    first = a / norm;
    second = b / norm;
  }
  double log_norm;
  double first = 0;
  double second = 0;
};

/// Batches are blocks of one block-diagonal matrix, so their angles pool exactly.
void absorb(KernelAngle& total, const KernelAngle& batch) {
  const Pooled x(total.x.log_norm, batch.x.log_norm);
  const Pooled y(total.y.log_norm, batch.y.log_norm);
  const auto gap = [](double a, double b, const Cosine& cosine) {
    return (a - b) * (a - b) / 2 + a * b * cosine.gap;
  };
  const double value =
      x.first * y.first * total.cosine.value + x.second * y.second * batch.cosine.value;
  total.cosine = value < 0.5 ? Cosine::of(value)
                             : Cosine::from_gap(gap(x.first, y.first, total.cosine) +
                                                gap(x.second, y.second, batch.cosine));
  total.x.log_norm = x.log_norm;
  total.y.log_norm = y.log_norm;
  total.rough = total.rough || batch.rough;
  if (!total.undefined) total.undefined = batch.undefined;
}

Results angles_of_batch(const Grid& grid, Range rows, const std::vector<Demand>& demands,
                        const Context& context) {
  Grid batch{{}, grid.pairs};
  for (const CachedMatrixPtr& input : grid.inputs)
    batch.inputs.push_back(std::make_shared<CachedMatrix>(input->samples(rows)));
  Results results = kernel_angles(batch, demands, context);
  for (auto& angles : results) {
    for (size_t pair = 0; pair < angles.size(); ++pair) {
      auto& undefined = angles[pair].undefined;
      if (!undefined) continue;
      const auto [x, y] = grid.pairs[pair];
      undefined =
          Undefined(concat("in the batch that starts at row ", rows.begin, ", ", undefined->what()),
                    grid.inputs[undefined->culprit == batch.inputs[x].get() ? x : y].get());
    }
  }
  return results;
}

Results angles_by_batches(const Grid& grid, size_t size, const std::vector<Demand>& demands,
                          const Context& context) {
  if (grid.inputs.front()->stood_for() != nullptr) return stand_in_angles(grid, demands, context);
  const size_t n = grid.inputs.front()->rows();
  const size_t batches = size == 0 ? 1 : n / size + (n % size >= kLeastBatch ? 1 : 0);
  if (batches <= 1)
    return (suits_cached_kernels(grid, demands, context) ? shuffled_angles : kernel_angles)(
        grid, demands, context);
  Results totals(demands.size(), std::vector<KernelAngle>(grid.pairs.size()));
  std::vector<Results> lanes(
      context.lanes(batches, real(demands.size() * grid.pairs.size() * sizeof(KernelAngle))));
  const Context each = context.split(batches);
  context.in_order(
      batches, lanes.size(),
      [&](size_t batch, size_t lane, size_t) {
        const Range rows{batch * size, batch + 1 == batches ? n - batch * size : size};
        lanes[lane] = angles_of_batch(grid, rows, demands, each);
      },
      [&](size_t, size_t lane) {
        for (size_t d = 0; d < demands.size(); ++d) {
          for (size_t pair = 0; pair < grid.pairs.size(); ++pair)
            absorb(totals[d][pair], lanes[lane][d][pair]);
        }
      });
  for (auto& angles : totals) {
    for (KernelAngle& total : angles) {
      total.x.log_norm -= std::log(real(batches)) / 2;
      total.y.log_norm -= std::log(real(batches)) / 2;
    }
  }
  return totals;
}

}  // namespace

Token batch_token() {
  return Token::integer(
             "batch",
             "rows are cut, in order, into batches of this many, and each HSIC is the mean "
             "over batches; a remainder of fewer than 4 rows joins the last batch")
      .at_least(kLeastBatch);
}

size_t KernelAngleWork::position(const KernelAngleRequest& request) const {
  return static_cast<size_t>(std::ranges::find(demands_, request, &Demand::request) -
                             demands_.begin());
}

void KernelAngleWork::want(const KernelAngleRequest& request, unsigned sensitivities) {
  if (position(request) == demands_.size()) demands_.push_back({request, 0});
  demands_[position(request)].sensitivities |= sensitivities;
}

std::vector<Kernel> KernelAngleWork::kernels(size_t batch) const {
  std::vector<Kernel> found;
  for (const Demand& demand : demands_) {
    if (demand.request.batch == batch) found.push_back(demand.request.kernel);
  }
  return found;
}

void KernelAngleWork::run(const Grid& grid, const Context& context) {
  rows_ = grid.inputs.front()->represented_rows();
  const auto differs = [&](const CachedMatrixPtr& input) {
    return input->represented_rows() != rows_;
  };
  if (std::ranges::any_of(grid.inputs, differs)) return run_each_size(grid, context);
  results_.resize(demands_.size());
  std::vector<std::vector<Demand>> by_batch;
  for (const Demand& demand : demands_) {
    if (rows_ < least_rows(demand.request.estimator, demand.request.divisor)) continue;
    auto group = std::ranges::find(by_batch, demand.request.batch, [](const auto& members) {
      return members.front().request.batch;
    });
    if (group == by_batch.end()) group = by_batch.emplace(group);
    group->push_back(demand);
  }
  for (const std::vector<Demand>& group : by_batch) {
    Results results = angles_by_batches(grid, group.front().request.batch, group,
                                        context.step(1 / real(by_batch.size())));
    for (size_t d = 0; d < group.size(); ++d)
      results_[position(group[d].request)] = std::move(results[d]);
  }
}

void KernelAngleWork::run_each_size(const Grid& grid, const Context& context) {
  std::map<size_t, std::vector<size_t>> pairs_of_size;
  for (size_t pair = 0; pair < grid.pairs.size(); ++pair) {
    const size_t rows = grid.inputs[grid.pairs[pair].x]->rows();
    if (rows == grid.inputs[grid.pairs[pair].y]->rows()) pairs_of_size[rows].push_back(pair);
  }
  results_.assign(demands_.size(), std::vector<KernelAngle>(grid.pairs.size()));
  for (const auto& [rows, pairs] : pairs_of_size) {
    KernelAngleWork part;
    part.demands_ = demands_;
    part.run(grid.select(pairs), context.step(1 / real(pairs_of_size.size())));
    for (size_t d = 0; d < demands_.size(); ++d) {
      for (size_t k = 0; k < pairs.size(); ++k) {
        try {
          results_[d][pairs[k]] = part.get(demands_[d].request, k);
        } catch (const Undefined& undefined) {
          results_[d][pairs[k]].undefined = undefined;
        }
      }
    }
  }
}

const KernelAngle& KernelAngleWork::get(const KernelAngleRequest& request, size_t pair) const {
  const std::vector<KernelAngle>& results = results_.at(position(request));
  if (results.empty()) throw too_few_rows(least_rows(request.estimator, request.divisor), rows_);
  if (results[pair].undefined) throw Undefined(*results[pair].undefined);
  return results[pair];
}

const KernelAngle* KernelAngleWork::find(const KernelAngleRequest& request, size_t pair) const {
  const std::vector<KernelAngle>& results = results_.at(position(request));
  if (results.empty()) return nullptr;
  const KernelAngle& angle = results[pair];
  return angle.undefined || angle.rough || !angle.has_direction() ? nullptr : &angle;
}

void require_direction(const KernelAngle& angle, Estimator estimator, const CachedMatrix& x,
                       const CachedMatrix& y) {
  if (angle.has_direction()) return;
  throw Undefined(
      estimator == Estimator::song
          ? "its centred kernel matrix is 0, as when all rows or all but one are equal, "
            "or all are equally far apart"
          : "its centred kernel matrix is 0, as when all rows are equal",
      angle.x.log_norm == -kInfinity ? &x : &y);
}

}  // namespace similis
