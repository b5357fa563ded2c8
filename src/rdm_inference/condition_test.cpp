// The permutation test of model RDMs: conditions are permuted, never single entries.
#include <cmath>
#include <numeric>

#include "inference/shuffler.hpp"
#include "linalg/serial_blas.hpp"
#include "rdm/condensed.hpp"
#include "rdm_inference/subjects.hpp"

namespace similis::rdm {
namespace {

/// Many permutations leave a categorical model as it is, and rounding must not hide that.
constexpr double kSlack = 1e-12;

Order checked_order(const std::vector<size_t>& given, size_t conditions) {
  std::vector<size_t> sorted = given;
  std::ranges::sort(sorted);
  if (sorted.size() != conditions || sorted.back() != conditions - 1 ||
      std::ranges::adjacent_find(sorted) != sorted.end())
    refuse("a permutation must hold each of 0 to ", conditions - 1, " once");
  return {given.begin(), given.end()};
}

/// Scores the models under an order of their conditions.
class PermutedModels {
 public:
  PermutedModels(const Problem& problem, const Context& context)
      : models_(problem.bases[0]),
        everyone_(problem.data.rows(), 1),
        subjects_(problem, Counts(problem.conditions, 1), everyone_, context) {
    const Scorer& scorer = subjects_.scorer();
    if (!problem.method.is_bilinear() || !problem.observed.empty() ||
        (problem.method.reads_sigma() && problem.settings.sigma_k))
      return;
    // Permuting then commutes with preparing, so a score is one gathered dot product.
    mean_dual_.resize(problem.data.columns());
    for (size_t s = 0; s < everyone_.size(); ++s)
      add_scaled(subjects_[s].dual, subjects_[s].scale / real(everyone_.size()), mean_dual_);
    for (size_t m = 0; m < models_.rows(); ++m) {
      Prepared model = scorer.select(models_.row(m), Scorer::Role::model, context);
      for (double& entry : model.summand) entry *= model.scale;
      squares_.push_back(to_square(model.summand, context));
    }
  }

  void score(const Order& order, double* scores, const Context& context) const {
    const size_t n = order.size();
    Buffer<double> permuted(context.budget(), models_.columns());
    for (size_t m = 0; m < models_.rows(); ++m) {
      if (squares_.empty()) {
        reorder_conditions(models_.row(m).data(), order, permuted.data());
        scores[m] = subjects_.mean_score(
            subjects_.scorer().select(permuted, Scorer::Role::model, context), everyone_, context);
        continue;
      }
      for (size_t i = 0; i + 1 < n; ++i)
        simd::typed<double>().gather(squares_[m].row(order[i]).data(), &order[i + 1], n - i - 1,
                                     &permuted[pair_position(i, i + 1, n)]);
      scores[m] = dot(permuted, mean_dual_);
    }
  }

 private:
  const Matrix& models_;
  Counts everyone_;
  Subjects subjects_;
  std::vector<double> mean_dual_;
  std::vector<Matrix> squares_;
};

}  // namespace

ConditionTest permutation_test(const MatrixView& models, const MatrixView& data,
                               std::string_view method, const Permutations& permutations,
                               const ComparisonSettings& settings,
                               const std::vector<std::vector<size_t>>& orders,
                               const Options& options) {
  Call call(options);
  const Context context(call);
  const ComparisonSettings masking{settings.sigma_k, true};
  const Problem problem({models}, data, method, masking, context);
  if (std::isnan(sum_of(problem.bases[0])))
    refuse(
        "a model must be complete for its conditions to be permuted, but one has missing entries; "
        "fill them in, or drop those conditions");
  const SerialBlas serial(std::pow(real(problem.conditions), 3));
  const Shuffler shuffler(problem.conditions, options.groups, permutations);
  const size_t draws = orders.empty() ? shuffler.count() : orders.size();
  context.require(real(draws * models.rows * sizeof(double)));
  const PermutedModels permuted(problem, context);
  ConditionTest test{std::vector<double>(models.rows),
                     {draws, models.rows, std::vector<double>(draws * models.rows)},
                     {},
                     orders.empty() && shuffler.is_exact()};
  Order identity(problem.conditions);
  std::iota(identity.begin(), identity.end(), 0);
  permuted.score(identity, test.observed.data(), context);
  context.for_each(draws, [&](size_t draw, size_t) {
    permuted.score(
        orders.empty() ? shuffler[draw] : checked_order(orders[draw], problem.conditions),
        &test.null.values[draw * models.rows], context.serial());
    context.advance(1 / real(draws));
  });
  const double sign = problem.method.closer == Direction::higher ? 1 : -1;
  for (size_t m = 0; m < models.rows; ++m) {
    const double slack = kSlack * std::max(1.0, std::abs(test.observed[m]));
    double reached = 0;
    for (size_t draw = 0; draw < draws; ++draw)
      reached += sign * (test.null.at(draw, m) - test.observed[m]) >= -slack ? 1 : 0;
    test.p_values.push_back(
        std::isnan(test.observed[m]) ? kNaN : p_value_of(reached, real(draws), test.exact));
  }
  call.finish();
  return test;
}

}  // namespace similis::rdm
