// The power iterations of partial least squares, on a matrix C that loses a rank after each.
//
// Where they stop is part of the measure, so no step can be skipped. But CCᵀ is tridiagonal in some
// basis, and a deflation multiplies C by I − gwᵀ. In that basis a step costs a few vectors.
#pragma once

#include <optional>

#include "linalg/tridiagonal.hpp"

namespace similis {

class PowerIteration {
 public:
  /// `cross` is Cᵀ. `most` bounds the deflations to come.
  PowerIteration(Matrix cross, size_t most, double tolerance)
      : cross_(std::move(cross)), most_(most), tolerance_(tolerance) {}

  [[nodiscard]] const Matrix& cross() const { return cross_; }

  /// Replaces `weight` by CCᵀ times it, at length 1, until a step's square is below the tolerance.
  [[nodiscard]] std::vector<double> run(std::span<const double> weight, const Context& context);

  /// C ↦ C − gwᵀC. Returns Cᵀw from before.
  std::vector<double> deflate(std::span<const double> loading, std::span<const double> weight);

 private:
  /// CCᵀ as it was at some point, and the deflations since then, in its basis.
  struct Reduced {
    struct Deflation {
      std::vector<double> loading;
      std::vector<double> weight;
    };
    Tridiagonal matrix;
    double trace;
    std::vector<Deflation> deflations = {};
  };

  [[nodiscard]] bool reduction_pays() const;
  void step(std::span<const double> in, std::span<double> out) const;
  /// Returns the least factor by which a step stretched the vector.
  double iterate(std::vector<double>& weight, const Context& context);

  Matrix cross_;
  size_t most_;
  double tolerance_;
  size_t runs_ = 0;
  size_t steps_ = 0;
  std::optional<Reduced> reduced_;
};

}  // namespace similis
