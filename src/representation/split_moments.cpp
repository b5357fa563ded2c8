#include "representation/split_moments.hpp"

#include <cmath>

#include "linalg/lapack.hpp"
#include "representation/live_columns.hpp"
#include "representation/precision.hpp"

namespace similis {
namespace {

Matrix chosen_rows(const Matrix& matrix, std::span<const size_t> rows, const Context& context) {
  Matrix chosen = Matrix::unfilled(rows.size(), matrix.columns(), context);
  for (size_t i = 0; i < rows.size(); ++i)
    std::ranges::copy(matrix.row(rows[i]), chosen.row(i).begin());
  return chosen;
}

bool tests_each_row_once(const std::vector<Split>& splits) {
  std::vector<size_t> counts(splits.front().rows);
  for (const Split& split : splits) {
    for (const size_t row : split.test) ++counts[row];
  }
  return std::ranges::all_of(counts, [](size_t count) { return count == 1; });
}

std::vector<double> training_means(const ColumnMoments& whole, const ColumnMoments& test,
                                   bool centred) {
  std::vector<double> means(whole.sums.size());
  for (size_t j = 0; centred && j < means.size(); ++j)
    means[j] = (whole.sums[j] - test.sums[j]) / real(whole.rows - test.rows);
  return means;
}

/// whole − part − count · xyᵀ, in the place of `out`, which may be the part.
void keep_training(const Matrix& whole, const Matrix& part, size_t count, std::span<const double> x,
                   std::span<const double> y, Matrix& out) {
  for (size_t i = 0; i < whole.rows(); ++i) {
    const double weight = real(count) * x[i];
    for (size_t j = 0; j < y.size(); ++j) out(i, j) = whole(i, j) - part(i, j) - weight * y[j];
  }
}

}  // namespace

ColumnMoments::ColumnMoments(const Matrix& matrix)
    : rows(matrix.rows()), sums(matrix.columns()), squares(matrix.columns()) {
  for (size_t i = 0; i < rows; ++i) {
    const std::span<const double> row = matrix.row(i);
    for (size_t j = 0; j < row.size(); ++j) {
      sums[j] += row[j];
      squares[j] += row[j] * row[j];
    }
  }
}

Matrix SplitMoments::test_rows(size_t split, const Context& context) const {
  Matrix test = chosen_rows(rows, splits[split].test, context);
  for (size_t i = 0; i < test.rows(); ++i) add_scaled(training[split].means, -1, test.row(i));
  return test;
}

bool TakeSplitMoments::suits(const CachedMatrix& input, const std::vector<Split>& splits,
                             const Context& context) {
  constexpr size_t kMostSplits = 16;
  const size_t p = input.columns();
  size_t held_rows = 2 * input.rows();
  for (const Split& split : splits) {
    if (!split.holds_out() || split.training_size() <= p) return false;
    held_rows += 3 * split.test.size() + p;
  }
  return p >= kLeastColumnsForShortCuts && splits.size() <= kMostSplits &&
         leaves_room(real(held_rows * p * sizeof(double)), context);
}

std::shared_ptr<const SplitMoments> TakeSplitMoments::of(const CachedMatrix& input,
                                                         const Context& context) const {
  if (!suits(input, splits, context)) return nullptr;
  const auto found = input.get(*this, context);
  if (!found->has_value()) return nullptr;
  return {found, &found->value()};
}

std::optional<SplitMoments> TakeSplitMoments::compute(const CachedMatrix& input,
                                                      const Context& context) const {
  constexpr double kLeastShare = 1e-2;
  SplitMoments moments{splits,
                       origin == Origin::mean,
                       read_live_columns(input, origin, context),
                       {},
                       std::vector<SplitMoments::Training>(splits.size()),
                       tests_each_row_once(splits)};
  const size_t p = moments.rows.columns();
  if (p == 0) return std::nullopt;
  const ColumnMoments whole(moments.rows);
  context.for_each(splits.size(), [&](size_t k, size_t) {
    const Matrix test = chosen_rows(moments.rows, splits[k].test, context);
    moments.training[k] = {multiply_by_own_transpose(transposed(test), context),
                           training_means(whole, ColumnMoments(test), moments.centred)};
  });
  Matrix total = moments.tests_each_row_once
                     ? Matrix(p, p, context)
                     : multiply_by_own_transpose(transposed(moments.rows), context);
  for (size_t k = 0; moments.tests_each_row_once && k < splits.size(); ++k)
    add_scaled(moments.training[k].gram, 1, total);
  moments.lengths = lengths_from_gram(total);
  for (size_t k = 0; k < splits.size(); ++k) {
    auto& [gram, means] = moments.training[k];
    keep_training(total, gram, splits[k].training_size(), means, means, gram);
    if (!(trace_of(gram) > kLeastShare * trace_of(total))) return std::nullopt;
  }
  return moments;
}

template <class T>
PackedSplits<T>::PackedSplits(std::shared_ptr<const SplitMoments> x, size_t width,
                              const Context& context)
    : moments(std::move(x)) {
  const Matrix& rows = moments->rows;
  for (const Split& split : moments->splits)
    tests.emplace_back(pick_rows(borrow_matrix(rows.view()), split.test), context);
  const double parts = real(tests.size() * rows.columns() * width * sizeof(double));
  if (!moments->tests_each_row_once || !leaves_room(8 * parts, context))
    all.emplace(rows.view(), context);
}

template <class T>
CrossMoments<T>::CrossMoments(const PackedSplits<T>& x, Matrix targets, const Context& context)
    : x_(&x),
      targets_(std::move(targets)),
      means_(x.moments->centred ? centre(targets_) : std::vector<double>(targets_.columns())),
      whole_(targets_) {
  if (x.all) {
    total_ = x.all->cross(PackedMatrix<T>(targets_.view(), context), context);
    return;
  }
  parts_.resize(x.tests.size());
  context.for_each(parts_.size(), [&](size_t k, size_t) { parts_[k] = part(k, context); });
  total_ = parts_.front().copy(context);
  for (size_t k = 1; k < parts_.size(); ++k) add_scaled(parts_[k], 1, total_);
}

template <class T>
Matrix CrossMoments<T>::part(size_t split, const Context& context) const {
  const PackedMatrix<T> test(
      pick_rows(borrow_matrix(targets_.view()), x_->moments->splits[split].test), context);
  return x_->tests[split].cross(test, context);
}

template <class T>
auto CrossMoments<T>::training(size_t split, const Context& context) const -> Training {
  const SplitMoments& x = *x_->moments;
  const size_t count = x.splits[split].training_size();
  ColumnMoments test(chosen_rows(targets_, x.splits[split].test, context));
  std::vector<double> means = training_means(whole_, test, x.centred);
  Matrix product = parts_.empty() ? part(split, context)
                                  : Matrix::unfilled(total_.rows(), total_.columns(), context);
  keep_training(total_, parts_.empty() ? product : parts_[split], count, x.training[split].means,
                means, product);
  std::vector<double> squares(means.size());
  for (size_t j = 0; j < means.size(); ++j) {
    squares[j] = whole_.squares[j] - test.squares[j] - real(count) * means[j] * means[j];
    test.squares[j] += means[j] * (real(test.rows) * means[j] - 2 * test.sums[j]);
    test.sums[j] -= real(test.rows) * means[j];
  }
  add_scaled(means_, 1, means);
  return {std::move(product), std::move(means), std::move(squares), std::move(test)};
}

template <class T>
Matrix CrossMoments<T>::exact_product(size_t split, std::span<const size_t> columns,
                                      const Context& context) const {
  const SplitMoments& x = *x_->moments;
  const std::vector<size_t> rows = x.splits[split].training();
  Matrix known = Matrix::of(rows.size(), columns.size(), context,
                            [&](size_t i, size_t j) { return targets_(rows[i], columns[j]); });
  Matrix design = chosen_rows(x.rows, rows, context);
  if (x.centred) {
    centre(known);
    centre(design);
  }
  return multiply(transposed(design), known, context);
}

template struct PackedSplits<float>;
template struct PackedSplits<double>;
template class CrossMoments<float>;
template class CrossMoments<double>;

}  // namespace similis
