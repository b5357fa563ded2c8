// Solving with V, the covariance between the observed entries of an RDM, without forming it.
//
// V = (CΣCᵀ)∘(CΣCᵀ), where C has a row eᵢ − eⱼ for each observed pair.
#pragma once

#include <span>

#include "linalg/matrix.hpp"

namespace similis::rdm {

class Whitening {
 public:
  virtual ~Whitening() = default;
  /// Replaces the observed entries y by V⁻¹y, so that the whitened product with x is a dot product.
  virtual void solve(std::span<double> entries, const Context& context) const = 0;
};

/// `sigma` is one row of variances or a covariance; `observed` is empty if all pairs are.
std::unique_ptr<Whitening> make_whitening(const Matrix& sigma, const std::vector<bool>& observed,
                                          const Context& context);

}  // namespace similis::rdm
