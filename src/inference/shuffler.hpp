// The permutations of a test. Each follows from its own number, so they can be made in any order.
#pragma once

#include <similis/inference.hpp>

#include "representation/cached_matrix.hpp"

namespace similis {

/// The draws, out of `total`, that fall to one part.
Range share_of(size_t total, Part part);

class Shuffler {
 public:
  /// With `groups`, a row stays among those of its label.
  Shuffler(size_t rows, const std::vector<size_t>& groups, const Permutations& permutations);

  [[nodiscard]] size_t count() const { return count_; }
  /// Whether these are all that exist, the identity among them.
  [[nodiscard]] bool is_exact() const { return exact_; }
  [[nodiscard]] Order operator[](size_t draw) const;

 private:
  size_t rows_;
  std::vector<std::vector<size_t>> groups_;
  std::uint64_t seed_;
  size_t count_;
  bool exact_;
};

inline double p_value_of(double reached, double draws, bool exact) {
  return draws == 0 ? kNaN : exact ? reached / draws : (reached + 1) / (draws + 1);
}

}  // namespace similis
