#include "support/available_memory.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <cmath>
#include <cstdlib>
#include <fstream>

#include "support/sizes.hpp"

namespace similis {
namespace {

/// The number after `key` at the start of a line. NaN if there is none, as for "max".
double number_in(const std::string& path, const std::string& key = "") {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    if (!line.starts_with(key)) continue;
    char* end = nullptr;
    const double number = std::strtod(&line[key.size()], &end);
    return end == &line[key.size()] ? kNaN : number;
  }
  return kNaN;
}

/// The page cache counts as free, since the kernel gives it up on demand.
double room_in_control_groups(const std::string& root) {
  double room = kInfinity;
  std::ifstream groups(root + "/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const bool unified = line.starts_with("0::");
    if (!unified && line.find(":memory:") == std::string::npos) continue;
    const std::string top = root + (unified ? "/sys/fs/cgroup" : "/sys/fs/cgroup/memory");
    for (std::string folder = top + line.substr(line.find(':', line.find(':') + 1) + 1);
         folder.size() >= top.size(); folder.resize(folder.rfind('/'))) {
      const double limit = number_in(folder + (unified ? "/memory.max" : "/memory.limit_in_bytes"));
      if (!std::isnan(limit))
        room = std::min(room, limit - std::fmax(0, number_in(folder + "/memory.stat",
                                                             unified ? "anon " : "total_rss ")));
    }
  }
  return room;
}

}  // namespace

double measure_available_memory(const std::string& root) {
  constexpr double kKibibyte = 1024;
  const auto own = [&](const char* key) {
    return kKibibyte * std::fmax(0, number_in(root + "/proc/self/status", key));
  };
  double room =
      static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
  room = std::fmin(room, kKibibyte * number_in(root + "/proc/meminfo", "MemAvailable:"));
  room = std::min(room, room_in_control_groups(root));
  if (rlimit limit{}; getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY)
    room = std::min(room, static_cast<double>(limit.rlim_cur) - own("VmSize:"));
  if (const char* granted = std::getenv("SLURM_MEM_PER_NODE");
      granted != nullptr && std::strtod(granted, nullptr) > 0)
    room = std::min(room, std::strtod(granted, nullptr) * kKibibyte * kKibibyte - own("RssAnon:"));
  return std::max(room, 0.0);
}

double available_memory() {
  using Clock = std::chrono::steady_clock;
  static std::atomic<double> bytes = measure_available_memory();
  static std::atomic<Clock::time_point> measured = Clock::now();
  if (const auto now = Clock::now(); now - measured.load() > std::chrono::seconds(1)) {
    measured = now;
    bytes = measure_available_memory();
  }
  return bytes;
}

}  // namespace similis
