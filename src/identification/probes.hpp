// Pairs of inputs that tell the variants of a measure apart.
#pragma once

#include <cstdint>
#include <string>

#include <similis/table.hpp>

namespace similis {

struct Probe {
  enum class Role {
    ordinary,  ///< every sound implementation is exact here
    rescaled,  ///< shows regularisers, and widths that the ordinary ones cannot
    awkward,   ///< implementations may break down, or choose differently
    fresh,     ///< ordinary, but drawn from the caller's seed
  };

  [[nodiscard]] bool is_strict() const { return role == Role::ordinary || role == Role::fresh; }

  std::string description;
  Role role;
  Table x;
  Table y;
};

/// The ordinary ones come first.
std::vector<Probe> make_probes(std::uint64_t seed);

}  // namespace similis
