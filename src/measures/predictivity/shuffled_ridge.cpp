#include "measures/predictivity/shuffled_ridge.hpp"

#include "linalg/lapack.hpp"
#include "measures/predictivity/leave_one_out.hpp"
#include "representation/precision.hpp"

namespace similis {
namespace {

struct MultiplyTargetRows {
  Origin origin;
  [[nodiscard]] Matrix compute(const CachedMatrix& input, const Context& context) const {
    return multiply_by_own_transpose(read_matrix(ScaledReader(input, origin, context), context),
                                     context);
  }
  bool operator==(const MultiplyTargetRows&) const = default;
};

struct FormErrors {
  DecomposeSplit split;
  [[nodiscard]] Matrix compute(const CachedMatrix& input, const Context& context) const {
    return error_forms(*input.get(split, context), split.centred, context);
  }
  bool operator==(const FormErrors&) const = default;
};

/// What turns the training rows of the targets into predicted test rows.
struct FormHat {
  DecomposeSplit split;
  double lambda;
  [[nodiscard]] Matrix compute(const CachedMatrix& input, const Context& context) const {
    const auto basis = input.get(split, context);
    return multiply(basis->test.weighted(ridge_factors(*basis, lambda), context),
                    transposed(basis->left), context);
  }
  bool operator==(const FormHat&) const = default;
};

}  // namespace

bool suits_shuffled_ridge(const CachedMatrix& x, const CachedMatrix& y,
                          const std::vector<Split>& splits, const Context& context) {
  if (!y.original()) return false;
  const size_t rows = splits.front().training_size();
  const size_t rank = std::min(rows, x.columns());
  const double entries =
      real(splits.size() * kPenalties) * real(rows * rows) / 2 + real(x.rows()) * real(x.rows());
  // A grid holds them for each X.
  return rows <= 4 * std::min(rank, y.columns()) && 32 * rows < rank * y.columns() &&
         leaves_room(4 * entries * sizeof(double), context);
}

std::optional<Prediction> predict_shuffled(const CachedMatrix& x, const DecomposeSplit& split,
                                           const CachedMatrix& y, const Targets& targets,
                                           const Context& context) {
  constexpr double kLeastShare = 1e-3;
  const auto forms = x.get(FormErrors{split}, context);
  const auto gram =
      y.original()->get(MultiplyTargetRows{split.centred ? Origin::mean : Origin::zero}, context);
  const std::vector<size_t> rows = split.split.training();
  Order order;
  for (const size_t row : rows) order.push_back((*y.order())[row]);
  Buffer<double> triangle(context.budget(), forms->columns());
  double trace = 0;
  for (size_t i = 0; i < order.size(); ++i) {
    simd::typed<double>().gather(gram->row(order[i]).data(), order.data(), i + 1,
                                 &triangle[i * (i + 1) / 2]);
    trace += (*gram)(order[i], order[i]);
  }
  std::vector<double> errors(kPenalties);
  for (size_t k = 0; k < kPenalties; ++k) errors[k] = dot(forms->row(k), triangle);
  const auto least = std::ranges::min_element(errors);
  if (!(*least > kLeastShare * trace)) return std::nullopt;
  const double lambda = penalty_at(static_cast<size_t>(least - errors.begin()));

  Matrix known = targets.rows(rows, context);
  std::vector<double> means = split.centred ? centre(known) : std::vector<double>(known.columns());
  return Prediction{multiply(*x.get(FormHat{split, lambda}, context), known, context),
                    std::move(means),
                    {lambda}};
}

}  // namespace similis
