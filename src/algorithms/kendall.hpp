// Kendall's rank correlations, in O(m log m) for a pair once each vector is sorted.
#pragma once

#include "algorithms/ranking.hpp"
#include "simd/loops.hpp"

namespace similis {

enum class Tau { a, b, c };

/// A vector's order, in the form that simd::Loops::concordance reads.
class Ordering {
 public:
  Ordering(std::span<const double> values, const Context& context, Rounding rounding = {});

  [[nodiscard]] bool is_constant() const { return distinct_ < 2; }

  /// Writes each value's rank, doubled and centred. Ties share their mean rank.
  void centred_ranks(std::span<double> out) const;

  /// If either is constant, tau-a is 0 and the others are NaN.
  friend double kendall_tau(const Ordering& x, const Ordering& y, Tau variant,
                            const Context& context);

 private:
  Buffer<std::uint32_t> order_;
  Buffer<std::uint32_t> positions_;
  Buffer<simd::TieGroup> groups_;  ///< empty without ties
  size_t distinct_ = 0;
  std::uint64_t tied_pairs_ = 0;
};

}  // namespace similis
