#include <gtest/gtest.h>

#include <unistd.h>

#include <filesystem>
#include <fstream>

#include <similis/similis.hpp>

#include "random.hpp"
#include "support/available_memory.hpp"

namespace similis {
namespace {

TEST(Scale, MergedAccumulatorsGiveTheWholeDataScores) {
  const std::vector<double> x = random_values(4000, 1);
  const std::vector<double> y = random_values(3000, 2);
  const std::vector<std::string> names = {"cka-hsic=song", "cka", "cca", "linear_regression"};
  Accumulator first(names);
  Accumulator second(names);
  first.update({x.data(), 300, 4}, {y.data(), 300, 3});
  second.update({&x[1200], 690, 4}, {&y[900], 690, 3});
  second.update({&x[3960], 10, 4}, {&y[2970], 10, 3});
  first.merge(second);
  for (std::size_t m = 0; m < names.size(); ++m)
    EXPECT_NEAR(first.scores().values[m],
                compare({x.data(), 1000, 4}, {y.data(), 1000, 3}, names[m]), 1e-13);
}

TEST(Scale, TheTightestControlGroupSetsTheAvailableMemory) {
  namespace fs = std::filesystem;
  const std::string root = testing::TempDir() + "similis-" + std::to_string(getpid());
  const auto write = [&](const std::string& path, const char* text) {
    fs::create_directories(fs::path(root + path).parent_path());
    std::ofstream(root + path) << text;
  };
  write("/proc/meminfo", "MemTotal: 900 kB\nMemAvailable: 800 kB\n");
  EXPECT_EQ(measure_available_memory(root), 819200);
  write("/proc/self/cgroup", "0::/job/step\n");
  write("/sys/fs/cgroup/job/step/memory.max", "max\n");
  write("/sys/fs/cgroup/job/memory.max", "5000\n");
  write("/sys/fs/cgroup/job/memory.stat", "anon_thp 1\nanon 1000\nfile 3000\n");
  EXPECT_EQ(measure_available_memory(root), 4000);
  write("/proc/self/cgroup", "3:cpu:/\n2:memory:/\n");
  write("/sys/fs/cgroup/memory/memory.limit_in_bytes", "700\n");
  EXPECT_EQ(measure_available_memory(root), 700);
  fs::remove_all(root);
}

}  // namespace
}  // namespace similis
