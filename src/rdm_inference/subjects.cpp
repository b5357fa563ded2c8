#include "rdm_inference/subjects.hpp"

#include <cmath>
#include <numeric>

#include "linalg/serial_blas.hpp"
#include "rdm/condensed.hpp"
#include "rdm/stacks.hpp"
#include "representation/cached_matrix.hpp"
#include "representation/groups.hpp"

namespace similis::rdm {
namespace {

size_t total_of(const Counts& counts) {
  return std::accumulate(counts.begin(), counts.end(), size_t{0});
}

}  // namespace

Problem::Problem(const std::vector<MatrixView>& given, const MatrixView& rdms,
                 std::string_view name, const ComparisonSettings& comparison,
                 const Context& context)
    : method(find_method(name)),
      settings(comparison),
      conditions(count_conditions(rdms.columns)),
      observed(rdms.columns, true) {
  const auto read = [&](const MatrixView& stack) {
    check_stacks(stack, rdms);
    survey(borrow_matrix(stack), borrow_matrix(rdms), settings.drop_missing, context);
    Matrix matrix = read_matrix(*borrow_matrix(stack), context);
    for (size_t k = 0; k < matrix.size(); ++k) {
      if (std::isnan(matrix.begin()[k])) observed[k % matrix.columns()] = false;
    }
    return matrix;
  };
  for (const MatrixView& basis : given) bases.push_back(read(basis));
  data = read(rdms);
  if (std::ranges::none_of(observed, std::identity()))
    refuse("there is nothing to compare: every entry is missing in some RDM");
  if (std::ranges::all_of(observed, std::identity())) observed.clear();
}

double weighted_mean(std::span<const double> values, const Counts& counts) {
  double sum = 0;
  for (size_t k = 0; k < counts.size(); ++k) sum += counts[k] > 0 ? real(counts[k]) * values[k] : 0;
  return sum / real(total_of(counts));
}

Subjects::Subjects(const Problem& problem, const Counts& conditions, const Counts& wanted,
                   const Context& context)
    : selection_(problem.method, conditions, problem.observed), data_(wanted.size()) {
  if (selection_.positions.empty()) throw Undefined("these conditions have no entry between them");
  const Method& method = problem.method;
  scorer_.emplace(method, selection_,
                  method.reads_sigma() ? read_sigma(problem.settings.sigma_k, selection_.conditions,
                                                    problem.conditions, context)
                                       : Matrix(),
                  context);
  context.for_each(data_.size(), [&](size_t s, size_t) {
    if (wanted[s] > 0) data_[s] = scorer_->select(problem.data.row(s), Scorer::Role::data, context);
  });
}

std::vector<double> Subjects::scores(const Prepared& model, const Context& context) const {
  std::vector<double> values(data_.size(), kNaN);
  context.for_each(data_.size(), [&](size_t s, size_t) {
    if (data_[s].summand.size() > 0) values[s] = scorer_->score(model, data_[s], context);
  });
  return values;
}

double Subjects::mean_score(const Prepared& model, const Counts& counts,
                            const Context& context) const {
  std::vector<double> values(data_.size());
  for (size_t s = 0; s < data_.size(); ++s)
    values[s] = counts[s] > 0 ? scorer_->score(model, data_[s], context) : 0;
  return weighted_mean(values, counts);
}

Buffer<double> Subjects::pool(const Counts& counts, const Context& context) const {
  Buffer<double> sum(context.budget(), selection_.positions.size(), 0.0);
  for (size_t s = 0; s < data_.size(); ++s) {
    if (counts[s] > 0) add_scaled(data_[s].summand, real(counts[s]), sum);
  }
  return sum;
}

Ceiling Subjects::ceiling(const Counts& all, const Counts& tested,
                          const std::vector<std::vector<size_t>>& groups,
                          const Context& context) const {
  if (!scorer_->method().can_pool()) return {kNaN, kNaN};
  const Buffer<double> whole = pool(all, context);
  const auto pool_without = [&](const Counts& left_out) {
    Buffer<double> sum = whole.copy(context.budget());
    for (size_t s = 0; s < data_.size() && left_out != all; ++s) {
      if (left_out[s] > 0) add_scaled(data_[s].summand, -real(left_out[s]), sum);
    }
    return scorer_->prepare(std::move(sum), Scorer::Role::model, context);
  };
  const Prepared best = pool_without(all);
  const std::optional<Prepared> trained =
      tested == all ? std::nullopt : std::optional(pool_without(tested));
  Ceiling sums{0, 0};
  double count = 0;
  for (const std::vector<size_t>& group : groups) {
    if (tested[group.front()] == 0) continue;
    Counts own(data_.size());
    for (const size_t s : group) own[s] = tested[s];
    sums.upper += mean_score(best, own, context);
    if (trained) {
      sums.lower += mean_score(*trained, own, context);
    } else {
      sums.lower += own == all ? kNaN : mean_score(pool_without(own), own, context);
    }
    ++count;
  }
  return {sums.lower / count, sums.upper / count};
}

std::vector<double> pool(const MatrixView& data, std::string_view method,
                         const ComparisonSettings& settings) {
  const Options options;
  Call call(options);
  const Context context(call);
  const bool is_plain =
      method == "euclid" || find_method(method).preparation == Preparation::second_moments;
  const Problem problem({}, data, is_plain ? "cosine" : method, settings, context);
  if (!problem.method.can_pool()) refuse("no RDM is known to score best under ", method);
  std::vector<double> pooled(data.columns, is_plain ? 0 : kNaN);
  for (size_t s = 0; s < data.rows && is_plain; ++s)
    add_scaled(problem.data.row(s), 1 / real(data.rows), pooled);
  if (is_plain) return pooled;
  const Counts everyone(data.rows, 1);
  const Subjects subjects(problem, Counts(problem.conditions, 1), everyone, context);
  const Buffer<double> sum = subjects.pool(everyone, context);
  const double entries = real(sum.size());
  const InnerProduct product = problem.method.product;
  const bool is_cosine = problem.method.preparation == Preparation::unit_vector;
  // From unit norm to unit mean square, or from centred double ranks to ranks.
  const double factor = !is_cosine ? 0.5 : product.whitened ? 1 : std::sqrt(entries);
  const double origin = product.centred ? std::ranges::min(sum) : 0;
  for (size_t k = 0; k < sum.size(); ++k)
    pooled[subjects.selection().positions[k]] =
        (sum[k] - origin) * factor / real(data.rows) + (is_cosine ? 0 : (entries + 1) / 2);
  return pooled;
}

Ceiling noise_ceiling(const MatrixView& data, std::string_view method,
                      const std::vector<size_t>& groups, const ComparisonSettings& settings) {
  const Options options;
  Call call(options);
  const Context context(call);
  const SerialBlas serial(kInfinity);
  const Problem problem({}, data, method, settings, context);
  const Counts everyone(data.rows, 1);
  return Subjects(problem, Counts(problem.conditions, 1), everyone, context)
      .ceiling(everyone, everyone, rows_of_groups(groups, data.rows), context);
}

}  // namespace similis::rdm
