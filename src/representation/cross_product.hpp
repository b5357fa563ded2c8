// Products of columns, XᵀY, summed over blocks of rows by BLAS.
#pragma once

#include "linalg/lapack.hpp"
#include "representation/frame.hpp"

namespace similis {

/// An input in its frame, in precision T, for BLAS.
template <class T>
class FeatureBlocks {
 public:
  /// With `copy` the whole input is converted once and cached; otherwise each block as it is needed.
  FeatureBlocks(const Input& input, Origin origin, bool copy, const Context& context);

  [[nodiscard]] const Frame& frame() const { return frame_; }
  [[nodiscard]] bool needs_scratch() const { return copy_ == nullptr; }
  [[nodiscard]] Dense<const T> read(Block block, T* scratch) const;

 private:
  Frame frame_;
  std::shared_ptr<const Buffer<T>> copy_;
};

/// ‖XᵀY‖², without holding all of XᵀY. The caller holds a SerialBlas.
template <class T>
double squared_cross_norm(const FeatureBlocks<T>& x, const FeatureBlocks<T>& y, const Context& context);

/// The least memory in which that runs, for inputs no wider than this one.
double cross_norm_bytes(const Input& input);

/// ‖XXᵀ − weight · YYᵀ‖², from a QR decomposition of [X Y], so that it keeps its digits when it is tiny.
double squared_gram_difference(const Frame& x, const Frame& y, double weight,
                               const Context& context);

/// The memory that this takes.
double gram_difference_bytes(const Input& x, const Input& y);

}  // namespace similis
