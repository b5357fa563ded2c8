// The Riemannian distance from a data RDM to the best mixture of a model RDM and noise.
#pragma once

#include <span>

#include "linalg/matrix.hpp"

namespace similis::rdm {

class RiemannTarget {
 public:
  /// `noise` is the contrasts of Σ.
  RiemannTarget(std::span<const double> data, const Matrix& noise, const Context& context);

  /// Whether the data's second moments are positive definite.
  [[nodiscard]] bool is_defined() const { return whitener_.size() > 0; }

  /// The distance to a model; NaN unless `is_defined`.
  [[nodiscard]] double distance(std::span<const double> model, const Context& context) const;

 private:
  /// The moments in the coordinates where those of the data are the identity, at unit norm.
  [[nodiscard]] Matrix whiten(const Matrix& moments, const Context& context) const;

  Matrix whitener_;
  Matrix noise_;
};

}  // namespace similis::rdm
