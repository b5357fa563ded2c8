// Products of patterns under the precision of some noise, which is never formed.
//
// With Z the residuals at unit length in each channel, the shrunk correlations are a multiple of
// ZᵀZ + λI. One Cholesky factorisation whitens the patterns: of that matrix or, by Woodbury's
// identity, of ZZᵀ + λI, whichever is smaller. Both are too small for LAPACK to reach its speed.
#pragma once

#include <vector>

#include "linalg/matrix.hpp"

namespace similis::rdm {

class WeightedPatterns {
 public:
  /// Patterns come in blocks, each of which starts at a multiple of this row.
  static constexpr size_t kAlignment = simd::kPanelRows<double>;

  /// Under the identity.
  WeightedPatterns(const Matrix& patterns, const Context& context);

  /// Under the precision that "shrinkage_diag" estimates or, unless it `shrinks`, "diag".
  /// `squares` has the positive sum of squares of each channel's residuals, and `dof` is their
  /// degrees of freedom.
  WeightedPatterns(Matrix patterns, Matrix residuals, std::vector<double> squares, double dof,
                   bool shrinks, const Context& context);

  /// If not, the noise is too nearly singular for this way, and there are no products.
  [[nodiscard]] bool is_reliable() const { return !terms_.empty(); }

  /// Adds the products of the block that starts at row `left` with the one at `right`.
  void add_products(size_t left, size_t right, Matrix& sums, const Context& context) const;

 private:
  /// Packed rows, whose products count `factor` times.
  struct Term {
    Matrix panels;
    double factor;
  };

  std::vector<Term> terms_;
};

}  // namespace similis::rdm
