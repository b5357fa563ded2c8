// Angles between the linear kernels of data that is known only by a RowSummary.
#pragma once

#include "kernels/kernel_angle.hpp"

namespace similis {

/// As `kernel_angles`, for a grid of stand-ins of one summary.
std::vector<std::vector<KernelAngle>> stand_in_angles(const Grid& grid,
                                                      const std::vector<Demand>& demands,
                                                      const Context& context);

}  // namespace similis
