// Errors and remarks say their kind.
#include <gtest/gtest.h>

#include <similis/compare.hpp>

#include "random.hpp"

namespace similis {
namespace {

TEST(Kinds, AnErrorNamesTheSideThatIsTransposed) {
  const std::vector<double> values = random_values(60, 1);
  const MatrixView x(values.data(), 12, 5);
  const auto kind_of = [](const MatrixView& first, const MatrixView& second) {
    try {
      compare(first, second);
    } catch (const InputError& error) {
      return error.kind();
    }
    return ErrorKind::other;
  };
  const MatrixView turned(values.data(), 3, 12);
  EXPECT_EQ(kind_of(turned, x), ErrorKind::rows_transposed);
  EXPECT_EQ(kind_of(x, turned), ErrorKind::columns_transposed);
}

TEST(Kinds, RemarksTellTrivialFromUndefined) {
  const std::vector<double> values = random_values(120, 2);
  const std::vector<double> zeros(60);
  const Representation x(MatrixView(values.data(), 6, 10));
  const Scores trivial = details(x, Representation(MatrixView(&values[60], 6, 10)), "cca").scores;
  ASSERT_EQ(trivial.cautions.size(), 1U);
  EXPECT_EQ(trivial.cautions[0].kind, RemarkKind::trivial);
  EXPECT_TRUE(trivial.cautions[0].trivial);
  const Scores undefined =
      details(x, Representation(MatrixView(zeros.data(), 6, 10)), "cka").scores;
  ASSERT_EQ(undefined.undefined.size(), 1U);
  EXPECT_EQ(undefined.undefined[0].kind, RemarkKind::undefined);
}

}  // namespace
}  // namespace similis
