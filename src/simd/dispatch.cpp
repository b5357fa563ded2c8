#include "simd/dispatch.hpp"

#include <cstdlib>

#include <similis/build_info.hpp>

#include "support/platform.hpp"
#include "support/text.hpp"

namespace similis {
namespace simd {
namespace {

const Loops& choose_loops() {
  const std::vector<const Loops*> supported = supported_loops();
  const char* forced = std::getenv("SIMILIS_SIMD");
  if (forced == nullptr || *forced == '\0') return *supported.back();
  std::vector<std::string> names;
  for (const Loops* table : supported) {
    if (names.emplace_back(table->name) == forced) return *table;
  }
  refuse("SIMILIS_SIMD is '", forced, "', but this processor runs ", join(names, ", "));
}

}  // namespace

std::vector<const Loops*> supported_loops() {
  std::vector<const Loops*> supported = {&kBaselineLoops};
#if defined(SIMILIS_X86_LOOPS)
  if (platform::has_avx2_and_fma()) supported.push_back(&kAvx2Loops);
  if (platform::has_avx512()) supported.push_back(&kAvx512Loops);
#elif defined(SIMILIS_ARM_LOOPS)
  supported.push_back(&kNeonLoops);  // every 64-bit Arm has it
#endif
  return supported;
}

const Loops& loops() {
  static const Loops& chosen = choose_loops();
  return chosen;
}

}  // namespace simd

std::string_view simd_level() { return simd::loops().name; }

}  // namespace similis
