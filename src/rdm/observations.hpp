// Measurements with their design, checked once for all the estimators.
#pragma once

#include <similis/rdm.hpp>

#include "linalg/matrix.hpp"
#include "rdm/dissimilarities.hpp"

namespace similis::rdm {

struct Estimator {
  enum class Kind { product, correlation, poisson };

  const char* name;
  const char* measure;
  Kind kind;
  bool takes_noise;
  bool cross_validated;
};

const Estimator& find_estimator(std::string_view name);

/// Refuses an empty matrix, infinities and, unless they are allowed, NaN.
Matrix read_finite(const MatrixView& matrix, const std::string& name, bool allow_nan,
                   const Context& context);

/// A group for each row, numbered from 0 without gaps.
struct Grouping {
  /// With no labels, each row is a group.
  Grouping(std::vector<size_t> labels, size_t rows, const char* what);

  std::vector<size_t> of_row;
  std::vector<size_t> sizes;
};

/// For each row, how many rows of its group come before it.
std::vector<size_t> count_repeats(const Grouping& groups);

/// The mean row of each group, over the rows that `wanted` accepts. Equal rows give that row
/// exactly.
template <class Wanted>
Matrix group_means(const Matrix& values, const Grouping& groups, const Context& context,
                   const Wanted& wanted) {
  Matrix means(groups.sizes.size(), values.columns(), context);
  std::vector<size_t> seen(groups.sizes.size());
  for (size_t row = 0; row < values.rows(); ++row) {
    if (!wanted(row)) continue;
    const size_t group = groups.of_row[row];
    const double share = 1 / real(++seen[group]);
    for (size_t j = 0; j < values.columns(); ++j)
      means(group, j) += (values(row, j) - means(group, j)) * share;
  }
  return means;
}

inline Matrix group_means(const Matrix& values, const Grouping& groups, const Context& context) {
  return group_means(values, groups, context, [](size_t) { return true; });
}

/// Subtracts the first row from all rows. Differences stay as they are, and an offset costs no more
/// digits.
void remove_offset(Matrix& values);

/// A noise precision, which is read by strips, so that a large one is never copied.
class NoisePrecision {
 public:
  NoisePrecision(const MatrixView& matrix, size_t channels, const Context& context);

  [[nodiscard]] bool is_diagonal() const { return diagonal_.size() > 0; }
  [[nodiscard]] double at(size_t i, size_t j) const;
  /// Each row of `patterns` times the precision.
  [[nodiscard]] Matrix apply(const Matrix& patterns, const Context& context) const;

 private:
  BlockReaderPtr reader_;
  Matrix diagonal_;
};

PoissonPrior read_prior(const EstimationSettings& settings);

/// Runs `work` as one call. An estimate has no cell that could be NaN, so Undefined becomes
/// std::invalid_argument.
template <class Work>
auto run_estimator(Shape measurements, const Options& options, const Work& work) {
  const double side = real(std::max(measurements.rows, measurements.columns));
  Call call(options, side * real(measurements.rows) * real(measurements.columns + 16));
  try {
    auto result = work(Context(call));
    call.finish();
    return result;
  } catch (const Undefined& undefined) {
    throw std::invalid_argument(undefined.what());
  }
}

template <class Work>
auto run_estimator(const MatrixView& measurements, const Options& options, const Work& work) {
  return run_estimator(Shape{measurements.rows, measurements.columns}, options, work);
}

}  // namespace similis::rdm
