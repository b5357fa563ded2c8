// Seeded mutations of valid text. The sanitizers watch for what the assertions cannot see.
#include <gtest/gtest.h>

#include <cstdlib>

#include <similis/similis.hpp>

#include "catalog/records.hpp"
#include "naming/placeholders.hpp"
#include "support/random.hpp"

namespace similis {
namespace {

/// SIMILIS_FUZZ multiplies the number of rounds.
size_t rounds(size_t usual) {
  const char* factor = std::getenv("SIMILIS_FUZZ");
  return factor == nullptr ? usual : usual * std::stoul(factor);
}

std::string mutate(const std::vector<std::string>& seeds, Random& random) {
  constexpr std::array kPieces = {"-",
                                  "=",
                                  "(",
                                  ")",
                                  "{",
                                  "}",
                                  "+",
                                  "*",
                                  "/",
                                  " ",
                                  "\n",
                                  "\xff",
                                  "0",
                                  "7",
                                  ".",
                                  "e",
                                  "1e308",
                                  "1e-320",
                                  "4294967296",
                                  "nan",
                                  "{sigma}",
                                  "-reverse",
                                  "-prep=transpose",
                                  "-cv=3folds"};
  std::string text = seeds[random.below(seeds.size())];
  for (size_t edits = 1 + random.below(3); edits > 0; --edits) {
    const size_t at = random.below(text.size() + 1);
    const std::string& other = seeds[random.below(seeds.size())];
    const size_t kind = random.below(4);
    if (kind == 0) text.erase(at, random.below(6));
    if (kind == 1) text.insert(at, kPieces.at(random.below(kPieces.size())));
    if (kind == 2)
      text += other.substr(std::min(other.size(), other.find('-', random.below(other.size()))));
    if (kind == 3) text.replace(at, 1, 1, static_cast<char>(random.below(256)));
  }
  return text;
}

TEST(Fuzz, ANameIsRefusedOrItsCanonicalFormParsesBackToItself) {
  std::vector<std::string> seeds;
  for (const FamilyDescription& family : families()) {
    seeds.push_back(family.name);
    seeds.insert(seeds.end(), family.examples.begin(), family.examples.end());
    for (const auto& alias : family.aliases) seeds.push_back(alias.first);
  }
  Random random(1);
  size_t accepted = 0;
  for (size_t round = 0; round < rounds(9000); ++round) {
    const std::string text = mutate(seeds, random);
    std::string canonical;
    try {
      if (text.find('/') == std::string::npos) canonical = describe(text).name;
    } catch (const std::invalid_argument& error) {
      // what() ends at a zero byte in the name.
      if (text.find('\0') == std::string::npos) {
        EXPECT_NE(std::string_view(error.what()).find('^'), std::string_view::npos) << text;
      }
      continue;
    }
    if (canonical.empty()) continue;
    ASSERT_EQ(describe(canonical).name, canonical) << text;
    ++accepted;
  }
  EXPECT_GT(accepted, 100);
}

TEST(Fuzz, WhatAPatternCapturesFillsItAgain) {
  const std::vector<std::string> seeds = {"a/cka-kernel=(rbf-sigma={sigma})-score",
                                          "Shape[{alpha}][{dim*2}]", "{topk}"};
  Random random(2);
  for (size_t round = 0; round < rounds(3000); ++round) {
    const std::string pattern = mutate(seeds, random);
    const std::string text = fill(pattern, {{"sigma", 2.5}, {"alpha", 1}, {"topk", 3}});
    const auto values = capture(pattern, text);
    if (values &&
        pattern.find_first_of("0123456789*.eEiInN", pattern.find('}')) == std::string::npos) {
      EXPECT_EQ(fill(pattern, *values), text) << pattern;
    }
  }
}

TEST(Fuzz, ACatalogIsRefusedWithItsLineOrRead) {
  const std::vector<std::string> seeds = {
      "package a\ncite k A et al.\ncode c\noriginal cka as b computes nothing see 1\nkernel "
      "linear\nnote 1 x\n"};
  Random random(3);
  for (size_t round = 0; round < rounds(2000); ++round) {
    try {
      for (const Entry& entry : parse_records(mutate(seeds, random)).entries)
        EXPECT_NE(entry.id.find('/'), std::string::npos);
    } catch (const std::invalid_argument& error) {
      EXPECT_TRUE(std::string_view(error.what()).starts_with("line "));
    }
  }
}

}  // namespace
}  // namespace similis
