#include "support/resources.hpp"

#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <limits>
#include <map>
#include <random>

namespace similis {
namespace {

class Resources : public testing::Test {
 protected:
  static constexpr double kUnlimited = std::numeric_limits<double>::infinity();
  static constexpr double kMebibyte = 1 << 20;

  void SetUp() override { write("/proc/meminfo", "MemTotal: 99999 kB\nMemAvailable: 65536 kB\n"); }
  void TearDown() override { std::filesystem::remove_all(host_.root); }

  void write(const std::string& path, const char* text) const {
    std::filesystem::create_directories(std::filesystem::path(host_.root + path).parent_path());
    std::ofstream(host_.root + path) << text;
  }
  void set(const char* name, const char* value) { variables_[name] = value; }
  [[nodiscard]] double cores() const { return measure_granted_cores(host_); }
  [[nodiscard]] double memory() const { return measure_available_memory(host_); }

 private:
  std::map<std::string, const char*> variables_;
  Host host_{testing::TempDir() + "similis-" + std::to_string(std::random_device()()),
             [this](const char* name) { return variables_[name]; }};
};

TEST_F(Resources, WithoutLimitsTheMachineIsTheJobs) {
  write("/proc/self/cgroup", "nonsense\n\n0::/\n");
  EXPECT_EQ(cores(), kUnlimited);
  EXPECT_EQ(memory(), 64 * kMebibyte);
}

TEST_F(Resources, TheTightestQuotaOfVersion2IsRoundedUp) {
  write("/proc/self/cgroup", "0::/job/step\n");
  write("/sys/fs/cgroup/job/step/cpu.max", "max 100000\n");
  EXPECT_EQ(cores(), kUnlimited);
  write("/sys/fs/cgroup/job/cpu.max", "125000 50000\n");
  EXPECT_EQ(cores(), 3);
  write("/sys/fs/cgroup/cpu.max", "10000 100000\n");
  EXPECT_EQ(cores(), 1);
}

TEST_F(Resources, AContainerOfVersion1HasItsGroupAtTheTop) {
  write("/proc/self/cgroup", "5:cpuset:/x\n3:cpu,cpuacct:/docker/a\n2:memory:/docker/a\n0::/\n");
  write("/sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
  write("/sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n");
  write("/sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n");
  EXPECT_EQ(cores(), kUnlimited);
  EXPECT_EQ(memory(), 64 * kMebibyte);
  write("/sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "400000\n");
  write("/sys/fs/cgroup/memory/memory.limit_in_bytes", "700\n");
  EXPECT_EQ(cores(), 4);
  EXPECT_EQ(memory(), 700);
  write("/sys/fs/cgroup/memory/memory.stat",
        "hierarchical_memory_limit 600\ntotal_cache 400\ntotal_rss 100\ntotal_shmem 30\n");
  EXPECT_EQ(memory(), 470);
}

TEST_F(Resources, TheTightestGroupLeavesItsLimitLessWhatCannotBeReclaimed) {
  write("/proc/self/cgroup", "0::/job/step\n");
  write("/sys/fs/cgroup/job/step/memory.max", "max\n");
  write("/sys/fs/cgroup/job/memory.max", "5000\n");
  write("/sys/fs/cgroup/job/memory.stat", "anon_thp 1\nanon 1000\nfile 3000\n");
  EXPECT_EQ(memory(), 4000);
  write("/sys/fs/cgroup/job/memory.current", "4300\n");
  write("/sys/fs/cgroup/job/memory.stat",
        "anon 1000\nfile 3000\nshmem 500\ninactive_file 2000\nactive_file 500\n"
        "slab_reclaimable 200\n");
  EXPECT_EQ(memory(), 3400);
  write("/sys/fs/cgroup/job/step/memory.high", "3000\n");
  EXPECT_EQ(memory(), 3000);
  write("/sys/fs/cgroup/job/memory.high", "1000\n");
  EXPECT_EQ(memory(), 0);
}

TEST_F(Resources, SlurmGrantsByTheNodeTheCoreOrTheGpu) {
  write("/proc/self/status", "RssAnon:\t1024 kB\n");
  set("SLURM_MEM_PER_NODE", "0");
  EXPECT_EQ(memory(), 64 * kMebibyte);
  set("SLURM_MEM_PER_NODE", "50");
  EXPECT_EQ(memory(), 49 * kMebibyte);
  set("SLURM_MEM_PER_CPU", "5");
  EXPECT_EQ(memory(), 4 * kMebibyte);
  set("SLURM_CPUS_ON_NODE", "8");
  EXPECT_EQ(cores(), 8);
  EXPECT_EQ(memory(), 39 * kMebibyte);
  set("SLURM_CPUS_PER_TASK", "4");
  EXPECT_EQ(cores(), 4);
  EXPECT_EQ(memory(), 19 * kMebibyte);
  set("SLURM_MEM_PER_GPU", "3");
  set("SLURM_GPUS_ON_NODE", "2");
  EXPECT_EQ(memory(), 5 * kMebibyte);
}

}  // namespace
}  // namespace similis
