// How much more memory this process may take.
#pragma once

#include <string>

namespace similis {

/// The least of what the system has free, what each enclosing control group and the limit on the
/// address space leave, and what SLURM has granted. `root` is put before /proc and /sys.
double measure_available_memory(const std::string& root = "");

/// That measurement, cached for up to a second.
double available_memory();

}  // namespace similis
