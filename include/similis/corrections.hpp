// Correcting p-values for the number of tests.
#pragma once

#include <cstdint>
#include <vector>

namespace similis {

enum class Correction : std::uint8_t {
  none,
  fdr,         ///< Benjamini and Hochberg's control of the false discovery rate
  bonferroni,  ///< control of the chance of any false discovery
};

/// For each test, the lowest level at which it passes. NaN is no test: it stays, and is not
/// counted.
std::vector<double> correct_p_values(std::vector<double> p_values, Correction correction);

}  // namespace similis
