// The Mahalanobis or crossnobis RDM of one neighbourhood, with its own noise.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "rdm/observations.hpp"
#include "searchlight/weighted_patterns.hpp"

namespace similis::rdm {

class NoiseRoute {
 public:
  /// The empty name stands for no noise.
  static bool takes(std::string_view noise_method);

  /// The design must be one that `estimate` accepts, and the conditions must outlive it.
  NoiseRoute(const Grouping& conditions, const Design& design, bool cross_validated,
             std::string_view noise_method);

  /// `noise` is the neighbourhood's residuals, or is empty. Returns false, and writes nothing, if
  /// the noise is singular or nearly so: `estimate` then has to decide.
  bool run(Matrix values, Matrix noise, bool keeps_ties, double* entries,
           const Context& context) const;

 private:
  /// Rows that are averaged by condition into a block of patterns.
  struct Split {
    std::vector<size_t> rows;
    std::vector<double> shares;  ///< for each condition, 1 over its count among them
  };

  [[nodiscard]] Split split(const std::vector<size_t>& rows) const;
  /// The blocks of these splits, one below the other.
  [[nodiscard]] Matrix average(const Matrix& values, Range splits, const Context& context) const;
  [[nodiscard]] std::optional<WeightedPatterns> weigh(Matrix patterns, Matrix residuals,
                                                      const std::vector<double>& floors,
                                                      size_t groups, const Context& context) const;
  bool add_with_own_noise(const Matrix& values, Matrix& sums, const Context& context) const;
  bool add_with_one_noise(const Matrix& values, Matrix noise, Matrix& sums,
                          const Context& context) const;

  const Grouping& conditions_;
  size_t block_;  ///< the rows of a block of patterns
  size_t sides_;  ///< the splits of a fold: its training rows and its test rows, or all rows once
  std::vector<Split> splits_;
  bool has_noise_;
  bool shrinks_;
};

}  // namespace similis::rdm
