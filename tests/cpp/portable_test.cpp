// What stands in for functions that some platform lacks.
#include <gtest/gtest.h>

#include <cfenv>
#include <cmath>
#include <future>
#include <numbers>

#include <similis/build_info.hpp>

#include "catalog/wildcards.hpp"
#include "inference/distributions.hpp"
#include "simd/dispatch.hpp"
#include "support/decimal.hpp"
#include "support/platform.hpp"
#include "support/random.hpp"
#include "support/text.hpp"

namespace similis {
namespace {

#ifdef __MINGW32__
// MinGW gives the x87 unit of the main thread alone more digits, which OpenBLAS's norms then use.
// Under Microsoft's runtime, for which MinGW stands in, all threads round alike.
[[maybe_unused]] const int kRoundsAsOtherThreads = std::fesetenv(FE_PC53_ENV);
#endif

TEST(Wildcards, FitAsInAShell) {
  const std::string_view id = "measure/σ-1]";
  for (const char* pattern : {"*", "measure/σ-1]", "m*e*]", "*/?-?]", "*[0-9]]", "*[!a-z]]",
                              "*[^a-z][]]", "*[α-ω]*", "*[a-]1]**", "*[[:digit:]x]?"})
    EXPECT_TRUE(fits_wildcards(pattern, id)) << pattern;
  for (const char* pattern : {"", "measure", "M*", "*/???1]", "*[2-9]]", "*[!1]]", "*[a-z]-*",
                              "*]?", "*[[:upper:]]*", "*[[:nothing:]]*", "*[1", "measure\\/*"})
    EXPECT_FALSE(fits_wildcards(pattern, id)) << pattern;
  EXPECT_TRUE(fits_wildcards("a[b\\", "a[b\\"));
  EXPECT_TRUE(fits_wildcards("**", ""));
}

TEST(Decimals, EndWhereTheNumberDoes) {
  const auto expect_taken = [](std::string_view text, std::optional<double> number,
                               std::string_view rest) {
    EXPECT_EQ(take_decimal(text), number);
    EXPECT_EQ(text, rest);
  };
  expect_taken("-1.5e3-x", -1500, "-x");
  expect_taken(".5E+1", 5, "");
  expect_taken("2.e-", 2, "e-");
  expect_taken("0x10", 0, "x10");
  expect_taken("1,5", 1, ",5");
  expect_taken("0e99999999999999999999", 0, "");
  expect_taken("-inf)", -kInfinity, ")");
  for (const char* none : {"", "-", ".", "+1", " 1", "e5", "1e309", "1e-400"})
    expect_taken(none, std::nullopt, none);
}

TEST(Decimals, ReadBackWhatIsSpelt) {
  Random random(1);
  for (int exponent = -1074; exponent < 1023; ++exponent) {
    const double value = std::ldexp(1 + random.uniform(), exponent);
    const std::string spelt = spell_number(value);
    std::string_view text = spelt;
    ASSERT_EQ(take_decimal(text), value) << spelt;
  }
}

TEST(Distributions, StudentsTailHasItsClosedForms) {
  for (const double t : {-3.0, 0.1, 1.0, 50.0}) {
    EXPECT_NEAR(student_tail(t, 1), 0.5 - std::atan(t) / std::numbers::pi, 1e-14);
    EXPECT_NEAR(student_tail(t, 2), 0.5 - t / (2 * std::sqrt(2 + t * t)), 1e-14);
  }
}

TEST(Platform, KnowsTheMachine) {
  EXPECT_GE(platform::allowed_cores(), 1U);
  EXPECT_GT(platform::system_memory(), 1e7);
  EXPECT_LT(platform::system_memory(), 1e15);
  EXPECT_NE(platform::find_function("malloc"), nullptr);
  EXPECT_EQ(platform::find_function("no_such_function"), nullptr);
}

TEST(Platform, OffersTheProcessorsBestLoops) {
  const std::string_view best = simd::supported_loops().back()->name;
#if defined(__aarch64__)
  EXPECT_EQ(best, "neon");
#elif defined(__x86_64__) && defined(__linux__)
  const bool has_avx512 = __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
  EXPECT_EQ(best, has_avx512 ? "avx512" : __builtin_cpu_supports("avx2") ? "avx2" : "baseline");
#else
  EXPECT_EQ(best != "baseline", platform::has_avx2_and_fma());
#endif
}

TEST(Platform, GivesAThreadALargeStack) {
  const auto last = std::make_shared<std::promise<char>>();
  platform::start_thread([last] {
    volatile char bytes[3 << 20];
    for (size_t i = 0; i < sizeof bytes; i += 1024) bytes[i] = 1;
    const char first = bytes[0];
    last->set_value(first);
  });
  EXPECT_EQ(last->get_future().get(), 1);
}

}  // namespace
}  // namespace similis
