// Kernel angles of shuffled inputs. A shuffle leaves each kernel matrix's centring and norm as they
// are, so only the product of the two cached matrices is taken again.
#pragma once

#include "kernels/kernel_angle.hpp"

namespace similis {

/// Whether some input is shuffled, and whole matrices fit and beat the ordinary routes.
bool suits_cached_kernels(const Grid& grid, const std::vector<Demand>& demands,
                          const Context& context);

/// As `kernel_angles`, but a cosine near 1 keeps only the digits of the cosine itself.
std::vector<std::vector<KernelAngle>> shuffled_angles(const Grid& grid,
                                                      const std::vector<Demand>& demands,
                                                      const Context& context);

}  // namespace similis
