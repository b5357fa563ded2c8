#include "kernels/estimator.hpp"

#include <cmath>

namespace similis {

Token estimator_token(std::string key) {
  return Token::choice(std::move(key),
                       {{Estimator::gretton, "gretton",
                         "A = HKH, with divisor (n − 1)²; biased upwards; needs 2 rows"},
                        {Estimator::lange, "lange",
                         "A = HKH with its diagonal set to 0, with divisor n(n − 3); less biased; "
                         "needs 4 rows"},
                        {Estimator::song, "song",
                         "A is K centred without its diagonal, with divisor n(n − 3); unbiased; "
                         "needs 4 rows"}})
      .always_written();
}

Token divisor_token() {
  return Token::choice("divisor",
                       {{Divisor::estimator, "estimator", "the estimator's own divisor"},
                        {Divisor::one, "one", "divide by 1"},
                        {Divisor::n_squared, "n_squared", "divide by n²"},
                        {Divisor::n_squared_minus_one, "n_squared_minus_one", "divide by n² − 1"},
                        {Divisor::n_over_n_minus_three, "n_over_n_minus_three",
                         "divide by n/(n − 3); needs 4 rows"}});
}

size_t least_rows(Estimator estimator, Divisor divisor) {
  if (!keeps_diagonal(estimator) || divisor == Divisor::n_over_n_minus_three) return 4;
  return estimator == Estimator::none ? 1 : 2;
}

double divisor_for(Estimator estimator, Divisor divisor, size_t rows) {
  const double n = real(rows);
  switch (divisor) {
    case Divisor::estimator:
      return keeps_diagonal(estimator) ? (n - 1) * (n - 1) : n * (n - 3);
    case Divisor::n_squared:
      return n * n;
    case Divisor::n_squared_minus_one:
      return n * n - 1;
    case Divisor::n_over_n_minus_three:
      return n / (n - 3);
    case Divisor::one:
      break;
  }
  return 1;
}

MarginProducts::MarginProducts(const Margins& x, const Margins& y) {
  const size_t n = x.diagonal.size();
  const std::array left = {x.row_sums.data(), x.diagonal.data()};
  const std::array right = {y.row_sums.data(), y.diagonal.data()};
  for (size_t i = 0; i < 2; ++i) {
    for (size_t j = 0; j < 2; ++j) table[i][j] = simd::typed<double>().dot(left[i], right[j], n);
    table[i][2] = simd::loops().sum(left[i], n);
    table[2][i] = simd::loops().sum(right[i], n);
  }
  table[2][2] = real(n);
}

MarginProducts::MarginProducts(double product_of_diagonals, size_t rows)
    : table{{{product_of_diagonals, -product_of_diagonals, -1},
             {-product_of_diagonals, product_of_diagonals, 1},
             {-1, 1, real(rows)}}} {}

Centring::Centring(const Margins& margins, const MarginProducts& own, Estimator estimator)
    : margins_(&margins),
      keeps_diagonal_(keeps_diagonal(estimator)),
      // Only `song` never reads the diagonal, so only it can stay in the lifted entries.
      entry_factor_(estimator == Estimator::song ? 1 : std::exp(-margins.map.lift)),
      log_scale_(margins.map.log_scale - (estimator == Estimator::song ? margins.map.lift : 0)) {
  const double n = own.table[2][2];
  const double k = entry_factor_;
  const double row_total = own.table[0][2];
  const double diagonal_total = own.table[1][2];
  if (estimator == Estimator::song) {
    shifts_ = {1 / (n - 2), 0, -row_total / (2 * (n - 1) * (n - 2))};
  } else if (estimator != Estimator::none) {
    shifts_ = {k / n, 1 / n, -(k * row_total + diagonal_total) / (2 * n * n)};
  }
  shift_sum_ = shifts_[0] * row_total + shifts_[1] * diagonal_total + shifts_[2] * n;
  trace_ = diagonal_total - 2 * shift_sum_;
  magnitude_ = k * k * margins.magnitude + (keeps_diagonal_ ? own.table[1][1] : 0);
  const double offsets = k * n * margins.map.entries.offset;
  noise_floor_ = 1e-24 * (magnitude_ + offsets * offsets);
}

double Centring::product(const Centring& other, const MarginProducts& margins,
                         double entries) const {
  const auto dot = [&](const Combination& a, const Combination& b) {
    double total = 0;
    for (size_t i = 0; i < 3; ++i) {
      for (size_t j = 0; j < 3; ++j) total += a[i] * b[j] * margins.table[i][j];
    }
    return total;
  };
  const auto centred_diagonal = [](const Combination& u) {
    return Combination{-2 * u[0], 1 - 2 * u[1], -2 * u[2]};
  };
  const Combination& u = shifts_;
  const Combination& v = other.shifts_;
  const double n = margins.table[2][2];
  return entry_factor_ * other.entry_factor_ * entries - 2 * dot({entry_factor_, 0, 0}, v) -
         2 * dot(u, {other.entry_factor_, 0, 0}) + 2 * (n - 2) * dot(u, v) +
         2 * shift_sum_ * other.shift_sum_ +
         (keeps_diagonal_ ? dot(centred_diagonal(u), centred_diagonal(v)) : 0);
}

double Centring::shift(size_t row) const {
  return shifts_[0] * margins_->row_sums[row] + shifts_[1] * margins_->diagonal[row] + shifts_[2];
}

}  // namespace similis
