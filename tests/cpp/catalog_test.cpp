#include <gtest/gtest.h>

#include <cmath>
#include <numeric>

#include <similis/similis.hpp>

#include "catalog/records.hpp"
#include "random.hpp"

namespace similis {
namespace {

double entrywise_cosine(const Table& x, const Table& y) {
  if (x.rows != y.rows || x.columns != y.columns) throw std::invalid_argument("unequal shapes");
  const auto product = [](const Table& a, const Table& b) {
    return std::inner_product(a.values.begin(), a.values.end(), b.values.begin(), 0.0);
  };
  return product(x, y) / std::sqrt(product(x, x) * product(y, y));
}

TEST(Catalog, ARegisteredFunctionAndItsDerivationsAreMeasures) {
  register_measure("measure/mine/cosine", [](const Table& x, const Table& y, const Parameters&) {
    return entrywise_cosine(x, y);
  });
  const std::vector<double> values = random_values(60, 1);
  const MatrixView x(values.data(), 10, 3);
  const MatrixView y(&values[30], 10, 3);
  EXPECT_NEAR(compare(x, y, "measure/mine/cosine-distance=angular"),
              compare(x, y, "cosine-distance=angular"), 1e-14);
  EXPECT_EQ(compare(x, y, "netrep/LinearCKA"), compare(x, y, "cka-distance=angular"));
  unregister_measure("measure/mine/cosine");
  EXPECT_THROW(compare(x, y, "measure/mine/cosine"), std::invalid_argument);
}

TEST(Catalog, IdentifiesAFunctionThatFailsOnSomeShapes) {
  const Identification found = identify(entrywise_cosine, {}, {.threads = 2});
  ASSERT_FALSE(found.matches.empty());
  EXPECT_EQ(found.matches.front().name, "cosine");
  EXPECT_EQ(found.failures.size(), 3);
}

TEST(Catalog, RefusesAMalformedLine) {
  for (const char* text : {"original cka", "package a\nmeasured cka",
                           "package a\noriginal cka see 1", "package a\noriginal cka like b"})
    EXPECT_THROW(parse_records(text), std::invalid_argument) << text;
  EXPECT_EQ(parse_records("package a\noriginal b see 1\nnote 1 Two words").entries.at(0).note,
            "Two words");
}

}  // namespace
}  // namespace similis
