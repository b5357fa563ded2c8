// RDMs between the rows of an input. Two equal rows are exactly 0 apart, and exactly equally far
// from every other row.
#pragma once

#include "algorithms/rounding.hpp"
#include "linalg/matrix.hpp"
#include "representation/cached_matrix.hpp"

namespace similis::rdm {

/// An RDM is `entries` times `unit`. The factor is kept apart so that squares stay in range.
struct Dissimilarities {
  Buffer<double> entries;
  double unit = 1;
  Rounding rounding = {};  ///< of the entries
};

/// The squared distances are exact for integers. A precomputed RDM is returned as it is.
Dissimilarities squared_distances(const CachedMatrix& input, const Context& context);

/// Rows of length 1, whose squared distances are twice one minus their cosine or correlation.
struct UnitRows {
  CachedMatrixPtr rows;
  std::vector<size_t> flat;  ///< the rows that have no direction, and stay 0
  double offset = 1;  ///< how many times larger than their spread the rows were before centring
};
UnitRows unit_rows(const CachedMatrixPtr& input, bool centred, const Context& context);

/// One minus the cosine; NaN in the pairs of a flat row.
Dissimilarities cosine_distances(const UnitRows& unit, const Context& context);

/// What an RDM's rounding leaves in a sum in which its entries may cancel, even to 0.
Rounding rounding_as_term(std::span<const double> entries, const Rounding& rounding);

/// Adds weight · (aᵢ − aⱼ)·(bᵢ − bⱼ) to the entry of each pair. Returns the rounding of those
/// terms.
Rounding add_difference_products(const Matrix& a, const Matrix& b, double weight,
                                 std::span<double> entries, const Context& context);

struct PoissonPrior {
  double lambda = 1;
  double weight = 0.1;

  [[nodiscard]] double rate(double count) const { return (count + lambda * weight) / (1 + weight); }
  bool operator==(const PoissonPrior&) const = default;
};

/// The rates, or their logarithms. Throws Undefined if one is not positive.
Matrix poisson_rates(const Matrix& counts, PoissonPrior prior, bool logarithm,
                     const Context& context);

/// The same less their first row, which keeps the digits of counts that are small beside the prior.
Matrix poisson_changes(const Matrix& counts, PoissonPrior prior, bool logarithm,
                       const Context& context);

}  // namespace similis::rdm
