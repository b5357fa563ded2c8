#include "linalg/bidiagonal.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <utility>
#include <vector>

#include "linalg/householder.hpp"

namespace similis {
namespace {

/// Reflects rows and columns in turn, from the last, until two diagonals are left.
class Bidiagonalisation {
 public:
  /// The matrix times `factor` has a norm of about 1.
  Bidiagonalisation(const Matrix& matrix, double factor, const Context& context)
      : rows_(matrix.rows()),
        columns_(matrix.columns()),
        stride_((divide_up(columns_, kLine) | 1U) * kLine),
        entries_(context.budget(), (round_up(rows_, 4) + 4) * stride_, 0.0F),
        left_(3 * round_up(rows_, 4)) {
    for (size_t i = 0; i < rows_; ++i) {
      std::ranges::transform(matrix.row(i), row(i), [factor](double entry) {
        return std::abs(entry * factor) < 1e-15 ? 0 : static_cast<float>(entry * factor);
      });
    }
    const size_t height = round_up(rows_, 4);
    a_ = left_.data();
    b_ = a_ + height;
    dots_ = b_ + height;
    x_ = row(height);
    y_ = row(height + 1);
    v_ = row(height + 2);
    sums_ = row(height + 3);
  }

  /// The squares of the entries of the two diagonals, alternately.
  std::vector<double> run(const Context& context) && {
    std::vector<double> chain;
    while (columns_ > 0) {
      if (rows_ % 64 == 0) context.checkpoint();
      const Reflection right = take_last_row();
      chain.push_back(right.image * right.image);
      if (rows_ == 0) break;
      chain.push_back(std::pow(take_last_column(right), 2));
    }
    return chain;
  }

 private:
  static constexpr size_t kLine = simd::kPanelRows<float>;
  static constexpr double kNegligible = 1e-24;

  float* row(size_t i) { return &entries_[i * stride_]; }

  Reflection take_last_row() {
    float* last = row(--rows_);
    const float a = std::exchange(a_[rows_], 0.0F);
    const float b = std::exchange(b_[rows_], 0.0F);
    for (size_t j = 0; j < columns_; ++j) last[j] -= a * x_[j] + b * y_[j];
    const Reflection right = Reflection::of(
        last[columns_ - 1], simd::typed<float>().dot(last, last, columns_ - 1), kNegligible);
    std::fill_n(v_, stride_, 0.0F);
    for (size_t j = 0; j + 1 < columns_; ++j)
      v_[j] = static_cast<float>(last[j] * right.factor * right.weight);
    v_[columns_ - 1] = static_cast<float>(right.weight);
    std::fill_n(last, stride_, 0.0F);
    return right;
  }

  double take_last_column(const Reflection& right) {
    std::fill_n(sums_, stride_, 0.0F);
    simd::loops().bidiagonal_pass(row(0), {rows_, columns_, stride_}, {a_, x_, b_, y_}, v_, dots_,
                                  sums_);
    --columns_;
    for (size_t i = 0; i < rows_; ++i) {
      a_[i] = dots_[i];
      b_[i] = row(i)[columns_] - dots_[i];
    }
    const Reflection left =
        Reflection::of(b_[rows_ - 1], simd::typed<float>().dot(b_, b_, rows_ - 1), kNegligible);
    for (size_t i = 0; i + 1 < rows_; ++i) b_[i] = static_cast<float>(b_[i] * left.factor);
    b_[rows_ - 1] = 1;
    // The pass summed the rows by the column itself, which differs from b in its last entry.
    const double overlap = simd::typed<float>().dot(a_, b_, rows_);
    const double unweighted = right.weight == 0 ? 0 : 1 / right.weight;
    const float* last = row(rows_ - 1);
    for (size_t j = 0; j < columns_; ++j) {
      x_[j] = static_cast<float>(v_[j] * unweighted);
      y_[j] = static_cast<float>(
          left.weight * ((sums_[j] - left.image * last[j]) * left.factor - overlap * x_[j]));
    }
    x_[columns_] = y_[columns_] = 0;
    return left.image;
  }

  size_t rows_;  ///< that are left, as are `columns_`
  size_t columns_;
  size_t stride_;
  Buffer<float> entries_;
  std::vector<float> left_;
  // The last step has yet to take axᵀ + byᵀ from the entries.
  float* a_;
  float* b_;
  float* x_;
  float* y_;
  float* v_;  ///< the right reflection's vector, times its weight
  float* dots_;
  float* sums_;
};

}  // namespace

/// πσ is the integral of log(1 + σ²/t²) over t > 0, so π times the sum is that of
/// log det(I + BᵀB/t²), which takes one pass over B without a subtraction. In log t the integrand
/// is smooth, and the trapezoidal rule gives every digit.
double bidiagonal_nuclear_norm(std::vector<double> squares) {
  constexpr size_t kNodes = 176;
  constexpr double kStep = 0.275;
  static const auto t = [] {
    std::array<double, kNodes> nodes{};  // for a norm of 1
    for (size_t k = 0; k < kNodes; ++k) nodes[k] = std::exp(12 - kStep * real(k));
    return nodes;
  }();
  const double squared = sum_of(squares);
  squares.resize(2 * (squares.size() / 2 + 1));
  std::array<double, kNodes> inverse_squares{};
  for (size_t k = 0; k < kNodes; ++k) inverse_squares[k] = 1 / (t[k] * t[k] * squared);
  // Pivots and their product are held less 1, which keeps their digits where t is large.
  std::array<double, kNodes> carried{};
  std::array<double, kNodes> products{};
  std::array<double, kNodes> logs{};
  for (size_t i = 0; i < squares.size(); i += 2) {
    for (size_t k = 0; k < kNodes; ++k) {
      const double pivot = squares[i] * inverse_squares[k] + carried[k];
      carried[k] = squares[i + 1] * inverse_squares[k] * (1 + carried[k]) / (1 + pivot);
      products[k] += pivot + products[k] * pivot;
    }
    // A pivot is below 10³², so four more cannot overflow.
    for (size_t k = 0; i % 8 == 0 && k < kNodes; ++k) {
      if (products[k] > 1e170) logs[k] += std::log(std::exchange(products[k], 0));
    }
  }
  // Beyond the largest node, the terms are 1/t: a geometric series.
  double total = 1 / t[0] / std::expm1(kStep);
  for (size_t k = 0; k < kNodes; ++k) total += t[k] * (logs[k] + std::log1p(products[k]));
  return std::sqrt(squared) * total * kStep / std::numbers::pi;
}

double nuclear_norm_in_single(const Matrix& matrix, const Context& context) {
  const double norm = std::sqrt(squared_norm(matrix));
  if (norm == 0) return 0;
  return norm * bidiagonal_nuclear_norm(Bidiagonalisation(matrix, 1 / norm, context).run(context));
}

}  // namespace similis
