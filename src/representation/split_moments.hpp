// The products AᵀA and AᵀB of each split's training rows, as those of all rows less the part of
// its test rows. All the splits of a tall input then cost one product.
#pragma once

#include <optional>

#include "representation/cross_product.hpp"
#include "representation/split.hpp"

namespace similis {

/// The sum of each column, and that of its squares.
struct ColumnMoments {
  explicit ColumnMoments(const Matrix& matrix);

  /// The sum of a column's squares about its mean.
  [[nodiscard]] double spread(size_t j) const {
    return squares[j] - sums[j] * sums[j] / real(rows);
  }

  size_t rows;
  std::vector<double> sums;
  std::vector<double> squares;
};

/// Of the live columns of the scaled X.
struct SplitMoments {
  struct Training {
    Matrix gram;                ///< AᵀA
    std::vector<double> means;  ///< zeros without an intercept
  };

  /// Z: the test rows of a split, less its training means.
  [[nodiscard]] Matrix test_rows(size_t split, const Context& context) const;

  std::vector<Split> splits;
  bool centred;
  Matrix rows;
  std::vector<double> lengths;  ///< of its columns
  std::vector<Training> training;
  bool tests_each_row_once;
};

/// Empty if the test rows of some split hold nearly all of the variance.
struct TakeSplitMoments {
  std::vector<Split> splits;
  Origin origin;

  /// Whether the input is tall, and the splits are few.
  static bool suits(const CachedMatrix& input, const std::vector<Split>& splits,
                    const Context& context);

  /// The cached value; null if it does not suit the input, or is empty.
  [[nodiscard]] std::shared_ptr<const SplitMoments> of(const CachedMatrix& input,
                                                       const Context& context) const;

  [[nodiscard]] std::optional<SplitMoments> compute(const CachedMatrix& input,
                                                    const Context& context) const;
  bool operator==(const TakeSplitMoments&) const = default;
};

/// X in precision T, ready for products with up to `width` targets at a time.
template <class T>
struct PackedSplits {
  PackedSplits(std::shared_ptr<const SplitMoments> x, size_t width, const Context& context);

  std::shared_ptr<const SplitMoments> moments;
  std::vector<PackedMatrix<T>> tests;
  /// None if the whole product is the sum of the splits' parts, which are then kept.
  std::optional<PackedMatrix<T>> all;
};

template <class T>
class CrossMoments {
 public:
  /// `x` must outlive it.
  CrossMoments(const PackedSplits<T>& x, Matrix targets, const Context& context);

  struct Training {
    Matrix product;               ///< AᵀB, with the rounding of the product of all rows
    std::vector<double> offsets;  ///< the targets' training means
    std::vector<double> squares;  ///< of B's columns
    ColumnMoments test;           ///< of the targets' test rows, less those means
  };
  [[nodiscard]] Training training(size_t split, const Context& context) const;

  /// Some columns of AᵀB, from the training rows alone and in float64.
  [[nodiscard]] Matrix exact_product(size_t split, std::span<const size_t> columns,
                                     const Context& context) const;

  /// Of each target, over all rows.
  [[nodiscard]] const std::vector<double>& squares() const { return whole_.squares; }

 private:
  [[nodiscard]] Matrix part(size_t split, const Context& context) const;

  const PackedSplits<T>* x_;
  Matrix targets_;
  std::vector<double> means_;  ///< that were taken from the targets
  ColumnMoments whole_;
  std::vector<Matrix> parts_;
  Matrix total_;
};

}  // namespace similis
