#include "representation/cache.hpp"

#include <gtest/gtest.h>

namespace similis {
namespace {

struct Filled {
  int value;
  std::atomic<int>* computed;
  [[nodiscard]] Buffer<int> compute(const Context& context) const {
    ++*computed;
    return {context.budget(), 1'000'000, value};
  }
  bool operator==(const Filled&) const = default;
};

TEST(Cache, DropsTheOldestEntryThatNobodyHolds) {
  const Options options{.memory_limit = 13'000'000};
  Call call(options);
  const Context context(call);
  const auto cache = std::make_shared<Cache>();
  std::atomic<int> computed = 0;
  const auto held = cache->get(Filled{0, &computed}, context);
  for (const int value : {1, 2, 1, 3, 0, 1})
    EXPECT_EQ((*cache->get(Filled{value, &computed}, context))[7], value);
  EXPECT_EQ(computed, 4);
  cache->get(Filled{2, &computed}, context);
  EXPECT_EQ(computed, 5);
}

TEST(Cache, ServesThreadsThatCompeteForMemory) {
  const Options options{.threads = 4, .memory_limit = 40'000'000};
  Call call(options);
  const Context context(call);
  const auto cache = std::make_shared<Cache>();
  std::atomic<int> computed = 0;
  context.for_each(60, [&](size_t index, size_t) {
    const int value = static_cast<int>(index / 2 % 15);
    EXPECT_EQ((*cache->get(Filled{value, &computed}, context))[index], value);
  });
  EXPECT_GT(computed, 15);
}

}  // namespace
}  // namespace similis
