// The subjects' maps under flips of their signs.
//
// A flip leaves a point's sum of squares as it is. So its t is an increasing function of the cosine
// between its values and the signs, and the cosines of many flips are one matrix product.
#pragma once

#include <cmath>
#include <vector>

#include <similis/group.hpp>

#include "linalg/matrix.hpp"

namespace similis::group {

class FlippedMaps {
 public:
  /// How many flips `cosines` takes at once.
  static constexpr size_t kBatch = simd::kPanelRows<double>;

  /// Also fills in the means and t of the test. Refuses infinities.
  FlippedMaps(const MatrixView& maps, double chance, MapTest& test, const Context& context);

  /// The columns of the maps that can be tested. Points are numbered by their place here.
  [[nodiscard]] const std::vector<size_t>& columns() const { return columns_; }
  [[nodiscard]] size_t stride() const { return round_up(columns_.size(), kBatch); }

  /// `signs` is subjects × kBatch. Writes a row of `stride` for each flip.
  void cosines(const std::vector<double>& signs, double* out) const;

  [[nodiscard]] double t_of(double cosine) const {
    constexpr double kLeastVariance = 1e-14;  // a flip can make all values of a point equal
    return cosine * std::sqrt(real(subjects_ - 1) / std::max(1 - cosine * cosine, kLeastVariance));
  }
  [[nodiscard]] double cosine_of(double t) const {
    return t / std::hypot(std::sqrt(real(subjects_ - 1)), t);
  }

 private:
  size_t subjects_;
  std::vector<size_t> columns_;
  Buffer<double> panels_;
};

}  // namespace similis::group
