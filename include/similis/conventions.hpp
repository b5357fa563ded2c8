// Judging a naming convention, after Cloos, Yang and Cueva (2024).
//
// Scores have a row for each implementation and a column for each pair of inputs, with NaN where an
// implementation failed. A convention gives each row a name.
#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include <similis/table.hpp>

namespace similis {

struct SyntheticData {
  std::size_t datasets = 10;
  std::size_t levels = 10;
  std::size_t rows = 40;
  std::size_t columns = 20;
  double most_noise = 10;
  std::uint64_t seed = 0;
};

/// Gaussian data whose variances fall exponentially from 10 to 0.1, each against itself plus noise
/// whose standard deviation rises evenly from 0.
std::vector<std::pair<Table, Table>> synthetic_pairs(const SyntheticData& data = {});

/// Between each two rows, over the columns that both have; NaN if there are none.
Table mean_squared_differences(const MatrixView& scores);

struct Assessment {
  double complexity;               ///< names over implementations
  double error;                    ///< the mean of `errors`
  std::vector<std::string> names;  ///< in order of first use
  std::vector<double>
      errors;  ///< the mean over pairs of a name's implementations; 0 for a lone one
};

Assessment assess_convention(const MatrixView& scores, const std::vector<std::string>& names);

struct Convention {
  std::string title;
  std::vector<std::string> names;
};

/// The paper's seven: the names as they are; without the kernel, the estimator, the scoring or all
/// three; shuffled; and one for each implementation.
std::vector<Convention> standard_conventions(const std::vector<std::string>& names,
                                             std::uint64_t seed = 0);

struct Refinement {
  struct Split {
    std::string name;
    std::vector<std::vector<std::size_t>> groups;  ///< of rows that agree with each other
  };
  std::vector<Split> splits;                     ///< the names that cover different numbers
  std::vector<std::vector<std::string>> merges;  ///< names that these scores do not tell apart
};

/// Two rows agree if no column differs by more than the sum of their tolerances, relative to
/// max(1, |score|).
Refinement refine_convention(const MatrixView& scores, const std::vector<std::string>& names,
                             const std::vector<double>& tolerances);

}  // namespace similis
