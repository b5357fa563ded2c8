// The HSIC estimators. Each centres a kernel matrix as Aᵢⱼ = Kᵢⱼ − uᵢ − uⱼ, and ⟨A, B⟩ follows from
// the product of the uncentred matrices and their margins, so one pass serves them all.
#pragma once

#include <string>

#include "kernels/kernel_map.hpp"

namespace similis {

/// `none` leaves K uncentred; no name can choose it.
enum class Estimator { gretton, lange, song, none };

enum class Divisor { estimator, one, n_squared, n_squared_minus_one, n_over_n_minus_three };

Token estimator_token(std::string key);
Token divisor_token();

size_t least_rows(Estimator estimator, Divisor divisor);
double divisor_for(Estimator estimator, Divisor divisor, size_t rows);
inline bool keeps_diagonal(Estimator estimator) {
  return estimator == Estimator::gretton || estimator == Estimator::none;
}

/// The row sums, diagonal and sum of squares of one input's kernel matrix, in the units of `map`.
struct Margins {
  enum class State { computed, zero, out_of_range, undefined };

  State state = State::computed;
  std::string reason;  ///< why it is undefined
  KernelMap map;
  Buffer<double> row_sums;  ///< without the diagonal
  Buffer<double> diagonal;
  double squares = 0;  ///< the sum of the squares off the diagonal
  /// The largest sum that `squares` came from; rounding errors are relative to it.
  double magnitude = 0;
};

/// The dot products between (row sums, diagonal, ones) of one input and those of another.
struct MarginProducts {
  MarginProducts(const Margins& x, const Margins& y);
  /// For two centred kernels of trace 1, whose row sums are the negatives of their diagonals.
  MarginProducts(double product_of_diagonals, size_t rows);

  std::array<std::array<double, 3>, 3> table;
};

/// One estimator applied to one input's margins, which must outlive it.
class Centring {
 public:
  Centring(const Margins& margins, const MarginProducts& own, Estimator estimator);

  /// ⟨A, B⟩, given the sum over i ≠ j of the products of the two inputs' entries.
  [[nodiscard]] double product(const Centring& other, const MarginProducts& margins,
                               double entries) const;

  /// K = exp(log_scale) · A in these units, in which an entry of the map counts `entry_factor`.
  [[nodiscard]] double log_scale() const { return log_scale_; }
  [[nodiscard]] double entry_factor() const { return entry_factor_; }

  [[nodiscard]] double shift(size_t row) const;  ///< uᵢ
  /// The trace of A, if its diagonal were kept.
  [[nodiscard]] double trace() const { return trace_; }
  /// The size of the terms whose differences give ⟨A, A⟩.
  [[nodiscard]] double magnitude() const { return magnitude_; }
  /// A value of ⟨A, A⟩ up to this is rounding noise, and A is 0.
  [[nodiscard]] double noise_floor() const { return noise_floor_; }

 private:
  /// A vector of n numbers, as multiples of the row sums, the diagonal and the ones.
  using Combination = std::array<double, 3>;

  const Margins* margins_;
  bool keeps_diagonal_;
  double entry_factor_;
  double log_scale_;
  Combination shifts_{};
  double shift_sum_;
  double trace_;
  double magnitude_;
  double noise_floor_;
};

}  // namespace similis
