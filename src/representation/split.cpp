#include "representation/split.hpp"

#include <cmath>

#include "linalg/svd.hpp"
#include "representation/components.hpp"

namespace similis {
namespace {

void subtract_from_rows(Matrix& matrix, std::span<const double> row) {
  for (size_t i = 0; i < matrix.rows(); ++i) add_scaled(row, -1, matrix.row(i));
}

SplitBasis basis_of_all_rows(const Components& components, const Context& context) {
  return {components.left.copy(context), components.values,
          components.left.weighted(components.values, context), 0, components.scale};
}

}  // namespace

std::vector<size_t> Split::training() const {
  if (!holds_out()) return test;
  std::vector<size_t> others;
  others.reserve(training_size());
  for (size_t row = 0, k = 0; row < rows; ++row) {
    if (k < test.size() && test[k] == row) {
      ++k;
    } else {
      others.push_back(row);
    }
  }
  return others;
}

std::vector<double> centre(Matrix& matrix) {
  std::vector<double> means(matrix.row(0).begin(), matrix.row(0).end());
  subtract_from_rows(matrix, means);
  std::vector<double> rest(matrix.columns());
  for (size_t i = 0; i < matrix.rows(); ++i) add_scaled(matrix.row(i), 1, rest);
  for (double& sum : rest) sum /= real(matrix.rows());
  subtract_from_rows(matrix, rest);
  add_scaled(rest, 1, means);
  return means;
}

void divide_columns(Matrix& matrix, const std::vector<double>& divisors) {
  for (size_t i = 0; i < matrix.rows(); ++i) {
    for (size_t j = 0; j < matrix.columns(); ++j) matrix(i, j) /= divisors[j];
  }
}

std::vector<double> standardise(Matrix& matrix, double one) {
  std::vector<double> deviations(matrix.columns());
  for (size_t i = 0; i < matrix.rows(); ++i) {
    for (size_t j = 0; j < matrix.columns(); ++j) deviations[j] += matrix(i, j) * matrix(i, j);
  }
  for (double& value : deviations) value = value > 0 ? std::sqrt(value / real(matrix.rows())) : one;
  divide_columns(matrix, deviations);
  return deviations;
}

SplitBasis DecomposeSplit::compute(const CachedMatrix& input, const Context& context) const {
  if (!split.holds_out() && scaling == Scaling::none) {
    return basis_of_all_rows(*input.get(Decompose{centred ? Origin::mean : Origin::zero}, context),
                             context);
  }
  const bool moves = centred || scaling != Scaling::none;
  const ScaledReader scaled(input, moves ? Origin::first_row : Origin::zero, context);
  Matrix training = read_matrix(*pick_rows(unowned(scaled), split.training()), context);
  Matrix test = read_matrix(*pick_rows(unowned(scaled), split.test), context);
  if (scaling == Scaling::each) {
    for (Matrix* rows : {&training, &test}) {
      centre(*rows);
      standardise(*rows);
    }
  } else if (moves) {
    subtract_from_rows(test, centre(training));
    if (scaling == Scaling::train) divide_columns(test, standardise(training));
  }
  Svd svd = thin_svd(training, moves, context);
  if (input.stood_for() != nullptr)  // it carries the rounding errors of all the rows behind it
    truncate(svd, rank_of(svd.values, input.represented_rows(), input.columns()), context);
  SplitBasis basis{std::move(svd.left), std::move(svd.values),
                   multiply(test, transposed(svd.right), context), 0,
                   scaling == Scaling::none ? scaled.scale() : 1 / input.inflation()};
  if (basis.values.size() < test.columns()) {
    add_product(basis.test, svd.right, test.begin(), context, -1);
    basis.outside = squared_norm(test);
  }
  return basis;
}

double DecomposeSplit::bytes(const CachedMatrix& input) {
  const double side = real(std::min(input.rows(), input.columns()));
  return (2 * real(input.rows() * input.columns()) + 3 * side * side) * sizeof(double);
}

bool DecomposeSplit::worth_keeping(const CachedMatrix& input, size_t splits,
                                   const Context& context) {
  constexpr size_t kMostKept = 32;
  const size_t entries = input.rows() * std::min(input.rows(), input.columns());
  return splits <= kMostKept && context.affords(real(splits * entries * sizeof(double)));
}

std::shared_ptr<const SplitBasis> DecomposeSplit::of(const CachedMatrix& input, size_t splits,
                                                     const Context& context) const {
  if (worth_keeping(input, splits, context)) return input.get(*this, context);
  return std::make_shared<SplitBasis>(compute(input, context));
}

}  // namespace similis
