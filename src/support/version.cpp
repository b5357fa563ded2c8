#include <similis/build_info.hpp>

namespace similis {

std::string_view version() { return SIMILIS_VERSION; }

}  // namespace similis
