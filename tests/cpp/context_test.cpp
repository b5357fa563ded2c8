#include "support/context.hpp"

#include <gtest/gtest.h>

#include <numeric>

#include "random.hpp"

namespace similis {
namespace {

TEST(Pool, RunsEachTaskOnceAndNeverSharesASlot) {
  const Options options{.threads = 4};
  Call call(options);
  std::vector<int> runs(5000);
  std::array<size_t, 4> per_slot{};  // unsynchronised, so ThreadSanitizer sees a shared slot
  Context(call).for_each(runs.size(), [&](size_t index, size_t slot) {
    ++runs[index];
    ++per_slot.at(slot);
  });
  EXPECT_EQ(runs, std::vector<int>(5000, 1));
  EXPECT_EQ(std::accumulate(per_slot.begin(), per_slot.end(), size_t{0}), runs.size());
}

TEST(Pool, NestedLoopsOfSeveralCallersKeepToTheirThreads) {
  const auto caller = [](size_t threads) {
    const Options options{.threads = threads};
    Call call(options);
    const Context context(call);
    std::atomic<size_t> busy = 0;
    std::atomic<size_t> done = 0;
    context.for_each(7, [&](size_t, size_t) {
      context.for_each(40, [&](size_t, size_t) {
        EXPECT_LE(++busy, threads);
        std::this_thread::yield();
        --busy;
        ++done;
      });
    });
    EXPECT_EQ(done, 280);
  };
  std::vector<std::thread> callers;
  for (const size_t threads : {1, 2, 3, 6}) callers.emplace_back(caller, threads);
  for (std::thread& thread : callers) thread.join();
}

TEST(Pool, AnExceptionStopsTheLoopAndReachesTheCaller) {
  const Options options{.threads = 3};
  Call call(options);
  const auto fail = [](size_t index, size_t) {
    if (index == 100) throw std::range_error("task");
  };
  EXPECT_THROW(Context(call).for_each(size_t{1} << 60U, fail), std::range_error);
}

TEST(Pool, ProgressStopsEndlessTasksOnEveryThread) {
  const auto owner = std::this_thread::get_id();
  const Options options{.threads = 3, .progress = [&](double) {
                          EXPECT_EQ(std::this_thread::get_id(), owner);
                          throw std::range_error("stop");
                        }};
  Call call(options);
  const Context context(call);
  const auto endless = [&](size_t, size_t) {
    while (true) context.checkpoint();
  };
  EXPECT_THROW(context.for_each(3, endless), std::range_error);
}

TEST(Pool, SumsDoNotDependOnTheThreads) {
  const std::vector<double> values = random_values(3000, 1);
  for (const size_t threads : {1, 2, 5}) {
    const Options options{.threads = threads};
    Call call(options);
    double total = 0;
    Context(call).reduce<double>(
        values.size(), 1, [&](size_t index, double* part, size_t) { *part = values[index]; },
        [&](size_t, const double* part) { total += *part; });
    EXPECT_EQ(total, std::accumulate(values.begin(), values.end(), 0.0));
  }
}

TEST(Budget, RefusesWhatDoesNotFitUntilRoomIsMade) {
  const auto budget = std::make_shared<Budget>(100'000);
  Buffer<char> first(budget, 60'000);
  EXPECT_THROW(Buffer<char>(budget, 60'000), MemoryLimitError);
  first = {};
  EXPECT_EQ(Buffer<char>(budget, 100'000).size(), 100'000);
}

}  // namespace
}  // namespace similis
