// The reflection that turns a vector onto its last axis.
#pragma once

#include <cmath>

namespace similis {

/// I − weight · vvᵀ, where v ends in 1, and its other entries are the vector's times `factor`.
struct Reflection {
  /// `others` is the squared length of the vector without its last entry. Up to `negligible`, it is
  /// taken for 0.
  static Reflection of(double last, double others, double negligible) {
    if (others <= negligible) return {last, 0, 0};
    const double image = -std::copysign(std::sqrt(last * last + others), last);
    return {image, (image - last) / image, 1 / (last - image)};
  }

  double image;  ///< the last entry of the reflected vector
  double weight;
  double factor;
};

}  // namespace similis
