// Which library is running, and on which instruction set.
#pragma once

#include <string_view>

namespace similis {

std::string_view version();

/// "baseline", "avx2", "avx512" or "neon": the best that the processor has, unless SIMILIS_SIMD
/// names one.
std::string_view simd_level();

}  // namespace similis
