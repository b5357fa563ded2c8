// What this job may use: its cores and its memory.
#pragma once

#include <cstddef>
#include <cstdlib>
#include <functional>
#include <string>

namespace similis {

/// Where the limits are read.
struct Host {
  std::string root;  ///< is put before /proc and /sys
  std::function<const char*(const char*)> variable = [](const char* name) -> const char* {
    return std::getenv(name);
  };
};

/// The least of each enclosing control group's quota, rounded up, and of what SLURM has granted.
/// Infinite if there is no such limit.
double measure_granted_cores(const Host& host = {});

/// The least of what the system has free, and of what is left under each enclosing control group's
/// limits, the limit on the address space and SLURM's grant.
double measure_available_memory(const Host& host = {});

// These two reuse a measurement for up to a second.

/// The granted cores, but no more than the affinity mask has.
std::size_t usable_cores();
double available_memory();

}  // namespace similis
