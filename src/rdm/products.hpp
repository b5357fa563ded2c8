// The inner products of all pairs from two stacks, in one pass and in a fixed amount of memory.
#pragma once

#include <vector>

#include "representation/block_reader.hpp"
#include "support/context.hpp"

namespace similis::rdm {

struct InnerProduct {
  bool centred = false;   ///< each vector first loses its mean
  bool whitened = false;  ///< by V with Σ = I, up to a factor; the RDMs must be complete
};

struct Products {
  std::vector<double> pairs;  ///< row after row
  /// The product of each RDM with itself. It is exactly 0 if the RDM is zero, or centred and
  /// constant.
  std::array<std::vector<double>, 2> selves;

  /// False if some RDM holds NaN, or has squares beyond the range of float64, or is degenerate.
  [[nodiscard]] bool is_regular() const;

  /// Turns `pairs` into cosines, with 0 for a degenerate RDM.
  void normalise();
};

Products multiply_stacks(const BlockReader& first, const BlockReader& second, InnerProduct product,
                         const Context& context);

}  // namespace similis::rdm
