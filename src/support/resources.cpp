#include "support/resources.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <cmath>
#include <fstream>
#include <vector>

#include "support/platform.hpp"
#include "support/sizes.hpp"

// A figure that is absent, as all files here are outside Linux, is NaN. fmin and fmax pass over it.
namespace similis {
namespace {

constexpr double kKibibyte = 1024;

/// NaN if the text starts with none, as "max" does.
double leading_number(const char* text) {
  char* end = nullptr;
  const double number = std::strtod(text, &end);
  return end == text ? kNaN : number;
}

/// The number after `key` at the start of a line.
double number_in(const std::string& path, const std::string& key = "") {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);)
    if (line.starts_with(key)) return leading_number(&line[key.size()]);
  return kNaN;
}

double amount_in(const std::string& path, const std::string& key = "") {
  return std::fmax(0, number_in(path, key));
}

struct ControlGroup {
  std::string folder;
  bool is_version_2;
};

/// The groups of the process and their parents. A container may have its own group mounted at the
/// top, under which the folders of the full path then do not exist.
std::vector<ControlGroup> enclosing_groups(const Host& host, const std::string& controller) {
  std::vector<ControlGroup> groups;
  std::ifstream memberships(host.root + "/proc/self/cgroup");
  for (std::string line; std::getline(memberships, line);) {
    const size_t first = line.find(':') + 1;
    const size_t last = line.find(':', first);
    if (last == std::string::npos) continue;
    const std::string controllers = line.substr(first, last - first);
    if (!controllers.empty() &&
        ("," + controllers + ",").find("," + controller + ",") == std::string::npos)
      continue;
    const std::string top =
        host.root + "/sys/fs/cgroup" + (controllers.empty() ? "" : "/" + controllers);
    for (std::string folder = top + line.substr(last + 1); folder.size() >= top.size();
         folder.resize(folder.rfind('/')))
      groups.push_back({folder + "/", controllers.empty()});
  }
  return groups;
}

double cores_of(const ControlGroup& group) {
  double quota = kNaN;
  double period = kNaN;
  if (group.is_version_2) {
    std::ifstream(group.folder + "cpu.max") >> quota >> period;
  } else {
    quota = number_in(group.folder + "cpu.cfs_quota_us");
    period = number_in(group.folder + "cpu.cfs_period_us");
  }
  return quota > 0 && period > 0 ? std::ceil(quota / period) : kNaN;
}

/// Caches count as free, since the kernel gives them up on demand. Files in tmpfs do not.
double room_in(const ControlGroup& group) {
  const auto file = [&](const char* name) { return number_in(group.folder + "memory." + name); };
  const auto stat = [&](const char* key) { return amount_in(group.folder + "memory.stat", key); };
  if (group.is_version_2) {
    // Above memory.high a process is not killed, but slowed to a crawl.
    const double limit = std::fmin(file("max"), file("high"));
    if (std::isnan(limit)) return kNaN;
    const double caches = stat("active_file ") + stat("inactive_file ") + stat("slab_reclaimable ");
    return limit - std::fmax(stat("anon ") + stat("shmem "), file("current") - caches);
  }
  // The second is the limit of any parents that a container hides.
  const double limit = std::fmin(file("limit_in_bytes"), number_in(group.folder + "memory.stat",
                                                                   "hierarchical_memory_limit "));
  return limit - stat("total_rss ") - stat("total_shmem ");
}

/// To SLURM, 0 means all that there is.
double slurm_figure(const Host& host, const char* name) {
  const char* text = host.variable(name);
  const double figure = text == nullptr ? kNaN : leading_number(text);
  return figure > 0 ? figure : kNaN;
}

double slurm_cores(const Host& host) {
  return std::fmin(slurm_figure(host, "SLURM_CPUS_PER_TASK"),
                   slurm_figure(host, "SLURM_CPUS_ON_NODE"));
}

double slurm_memory(const Host& host) {
  const double by_core = slurm_figure(host, "SLURM_MEM_PER_CPU") * std::fmax(1, slurm_cores(host));
  const double by_gpu =
      slurm_figure(host, "SLURM_MEM_PER_GPU") * slurm_figure(host, "SLURM_GPUS_ON_NODE");
  return kKibibyte * kKibibyte *
         std::fmin(slurm_figure(host, "SLURM_MEM_PER_NODE"), std::fmin(by_core, by_gpu));
}

template <double (*measure)(const Host&)>
double recently() {
  using Clock = std::chrono::steady_clock;
  static std::atomic<double> figure = measure({});
  static std::atomic<Clock::time_point> measured = Clock::now();
  if (const auto now = Clock::now(); now - measured.load() > std::chrono::seconds(1)) {
    measured = now;
    figure = measure({});
  }
  return figure;
}

}  // namespace

double measure_granted_cores(const Host& host) {
  double cores = std::fmin(kInfinity, slurm_cores(host));
  for (const ControlGroup& group : enclosing_groups(host, "cpu"))
    cores = std::fmin(cores, cores_of(group));
  return std::ceil(cores);
}

double measure_available_memory(const Host& host) {
  const auto own = [&](const char* key) {
    return kKibibyte * amount_in(host.root + "/proc/self/status", key);
  };
  double room = std::fmin(platform::system_memory(),
                          kKibibyte * number_in(host.root + "/proc/meminfo", "MemAvailable:"));
  for (const ControlGroup& group : enclosing_groups(host, "memory"))
    room = std::fmin(room, room_in(group));
  if (const double limit = platform::address_space_limit(); std::isfinite(limit))
    room = std::min(room, limit - own("VmSize:"));
  if (const double granted = slurm_memory(host); !std::isnan(granted))
    room = std::min(room, granted - own("RssAnon:"));
  return std::max(room, 0.0);
}

size_t usable_cores() {
  return static_cast<size_t>(
      std::min(real(platform::allowed_cores()), recently<measure_granted_cores>()));
}

double available_memory() { return recently<measure_available_memory>(); }

}  // namespace similis
