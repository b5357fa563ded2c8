// Random patterns with a given geometry, and noise with a given covariance.
#pragma once

#include <cstdint>

#include <similis/rdm.hpp>

namespace similis::rdm {

/// −½HDH: the products of centred patterns whose squared distances are this RDM, given as one row.
Table second_moments(const MatrixView& rdm);

struct NormalMatrices {
  Shape shape;
  std::size_t count = 1;
  std::optional<MatrixView> row_covariance = std::nullopt;  ///< the identity by default
  std::optional<MatrixView> column_covariance = std::nullopt;
  /// Whether XXᵀ / columns equals the rows' covariance in every draw, and not only on average.
  bool exact = false;
  std::uint64_t seed = 0;
};

struct DrawnMatrices {
  Table values;  ///< the matrices, one below the other
  /// The share of the eigenvalues of the rows' covariance, by size, that was negative and so was
  /// taken as 0. It is positive for the second moments of an RDM that no points have.
  double negative_share = 0;
};

/// Matrices of normal numbers with mean 0.
DrawnMatrices draw_normal(const NormalMatrices& wanted, const Options& options = {});

}  // namespace similis::rdm
