// An input cut into training and test rows, and the SVD of the training rows.
#pragma once

#include "representation/scaled_reader.hpp"

namespace similis {

struct Split {
  size_t rows;
  std::vector<size_t> test;  ///< ascending

  /// A split that tests every row also trains on every row.
  [[nodiscard]] bool holds_out() const { return test.size() < rows; }
  [[nodiscard]] size_t training_size() const { return holds_out() ? rows - test.size() : rows; }
  [[nodiscard]] std::vector<size_t> training() const;
  bool operator==(const Split&) const = default;
};

/// Subtracts the column means, so that a constant column becomes exactly 0, and returns them.
std::vector<double> centre(Matrix& matrix);

void divide_columns(Matrix& matrix, const std::vector<double>& divisors);

/// Divides the columns by their root mean squares, with `one` for a zero column, and returns those.
std::vector<double> standardise(Matrix& matrix, double one = 1);

/// Whose means and deviations z-score the test rows, if the columns are z-scored.
enum class Scaling { none, train, each };

/// With A = U diag(σ) Vᵀ the training rows, and Z the test rows moved and scaled as those were.
struct SplitBasis {
  Matrix left;  ///< U
  std::vector<double> values;
  Matrix test;         ///< ZV
  double outside = 0;  ///< the squared norm of the rest of Z
  double scale = 1;    ///< the factor on A and Z
};

struct DecomposeSplit {
  Split split;
  bool centred;
  Scaling scaling = Scaling::none;

  [[nodiscard]] SplitBasis compute(const CachedMatrix& input, const Context& context) const;
  bool operator==(const DecomposeSplit&) const = default;

  /// The memory that one takes while it is computed.
  static double bytes(const CachedMatrix& input);
  /// Whether to cache those of this many splits, for the input's other pairs.
  static bool worth_keeping(const CachedMatrix& input, size_t splits, const Context& context);

  /// The basis, cached if the bases of this many splits are worth keeping.
  [[nodiscard]] std::shared_ptr<const SplitBasis> of(const CachedMatrix& input, size_t splits,
                                                     const Context& context) const;
};

}  // namespace similis
