// How one input's products or squared distances become the entries of its kernel matrix.
#pragma once

#include <optional>

#include "kernels/kernel.hpp"

namespace similis {

/// Off the diagonal, K = exp(log_scale − lift) · entry, give or take a constant over all of K.
/// On it, K = exp(log_scale) · diagonal.
struct KernelMap {
  simd::EntryMap entries;
  double log_scale = 0;
  /// Keeps the entries of a very narrow kernel from underflowing.
  double lift = 0;
  /// For a kernel of distances. Otherwise it is the Gram matrix's diagonal less the offset.
  double diagonal = 0;
  /// The rounding error that the products leave in an entry, in units of their precision.
  double rounding = 0;
};

/// The entries of K itself. Throws Undefined if a median width is 0.
KernelMap plain_kernel_map(const Gram<double>& gram, const Kernel& kernel, const Context& context);

/// Entries less their typical value, so that sums of them do not cancel. Empty if they would leave
/// the range of T, which only float does. Throws Undefined if a median width is 0.
template <class T>
std::optional<KernelMap> shifted_kernel_map(const Gram<T>& gram, const Kernel& kernel,
                                            const Context& context);

/// Maps a tile in place, for callers with no use for its margins.
void map_tile(const Tile& tile, const simd::EntryMap& map, double* values);

}  // namespace similis
