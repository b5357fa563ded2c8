// The alignments that a call's measures ask for, computed together, by minibatches where asked.
#pragma once

#include "kernels/alignment.hpp"

namespace similis {

Token batch_token();

class AlignmentWork {
 public:
  void want(const AlignmentRequest& request, unsigned sensitivities);

  void run(const Grid& grid, const Context& context);

  /// With batches, HSIC and both self terms are means over them. Throws Undefined.
  [[nodiscard]] const Alignment& get(const AlignmentRequest& request, size_t pair) const;

  /// The same, or null if it is undefined, has no direction or is rough.
  [[nodiscard]] const Alignment* find(const AlignmentRequest& request, size_t pair) const;

 private:
  /// For inputs to which `prep=transpose` has given different row counts.
  void run_each_size(const Grid& grid, const Context& context);
  [[nodiscard]] size_t position(const AlignmentRequest& request) const;

  size_t rows_ = 0;
  std::vector<Demand> demands_;
  std::vector<std::vector<Alignment>> results_;  ///< empty for a demand that has too few rows
};

/// Throws Undefined, blaming the input, unless both centred kernel matrices have a direction.
void require_direction(const Alignment& alignment, Estimator estimator, const Input& x,
                       const Input& y);

}  // namespace similis
