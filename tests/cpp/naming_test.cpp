#include <gtest/gtest.h>

#include <random>

#include <similis/describe.hpp>

namespace similis {
namespace {

TEST(Naming, AMutatedNameIsRefusedOrHasAStableSpelling) {
  const std::string alphabet = "-=()+{}_.e019ab \xff";
  std::mt19937 engine(5);
  int accepted = 0;
  for (const FamilyDescription& family : families()) {
    for (int trial = 0; trial < 150; ++trial) {
      std::string name = family.examples[engine() % family.examples.size()];
      const std::size_t at = engine() % name.size();
      name.replace(at, engine() % 3, engine() % 2, alphabet[engine() % alphabet.size()]);
      std::string canonical;
      try {
        canonical = describe(name).name;
      } catch (const std::invalid_argument& error) {
        EXPECT_NE(std::string(error.what()).find('^'), std::string::npos) << name;
        continue;
      }
      EXPECT_EQ(describe(canonical).name, canonical);
      ++accepted;
    }
  }
  EXPECT_GT(accepted, 0);
}

}  // namespace
}  // namespace similis
