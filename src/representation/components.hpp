// The one SVD of an input, which serves every whitening, penalty and reduction.
#pragma once

#include "representation/scaled_reader.hpp"

namespace similis {

/// The SVD U diag(σ) Vᵀ of the scaled X, without V. A σ that is mere rounding error, relative to
/// the largest, is left out.
struct Components {
  Matrix left;  ///< U
  std::vector<double> values;
  size_t rank;  ///< how many also exceed the rounding that an offset leaves
  double scale;
};

struct Decompose {
  Origin origin;
  [[nodiscard]] Components compute(const CachedMatrix& input, const Context& context) const;
  [[nodiscard]] static Components reorder(const std::shared_ptr<const Components>& original,
                                          const CachedMatrix& shuffled, const Context& context);
  bool operator==(const Decompose&) const = default;
};

/// A singular value up to this is rounding, in a matrix of `rows` of the input, in its own units.
double rounding_floor(const CachedMatrix& input, size_t rows, const Context& context);

/// diag(σ)Vᵀ of the scaled input, with a row for each of the first `rank` components.
struct Loadings {
  Origin origin;
  [[nodiscard]] Matrix compute(const CachedMatrix& input, const Context& context) const;
  bool operator==(const Loadings&) const = default;
};

/// The first columns of U diag(σ), in the input's own units; a column of zeros if there are none.
struct Coordinates {
  Origin origin;
  size_t count;
  [[nodiscard]] CachedMatrix compute(const CachedMatrix& input, const Context& context) const;
  bool operator==(const Coordinates&) const = default;
};

/// The input or, if it has more columns than rows, all its coordinates. Seen from `origin`, the two
/// have the same lengths and angles.
CachedMatrixPtr narrowed(const CachedMatrix& input, Origin origin, const Context& context);

}  // namespace similis
