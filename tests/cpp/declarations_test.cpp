// What families declare, and the layers that read it.
#include <gtest/gtest.h>

#include <set>

#include <similis/similis.hpp>

#include "kernels/sums.hpp"
#include "measures/table.hpp"
#include "random.hpp"

namespace similis {
namespace {

TEST(Declarations, AChoiceIsReadByItsWordAndNotByItsPosition) {
  const Form form(
      "f", "",
      {Token::choice("median", {{Median::nonzero, "nonzero", ""}, {Median::all, "all", ""}})});
  const ParsedName parsed(form, parse_name("f-median=all").tokens, {});
  EXPECT_EQ(parsed.choice<Median>("median"), Median::all);
  EXPECT_THROW(std::ignore = parsed.choice<Estimator>("median"), std::bad_any_cast);
}

TEST(Declarations, EveryIdentityHoldsInBothDirections) {
  const std::vector<double> values = random_values(400, 3);
  const MatrixView x(values.data(), 40, 6);
  const MatrixView y(&values[240], 40, 4);
  size_t count = 0;
  for (const Family& family : family_table()) {
    for (const Identity& identity : family.relations.identities) {
      const std::array names = {identity.first, identity.second};
      for (const size_t from : {0, 1}) {
        const std::string& to = names.at(1 - from);
        const double value = compare(x, y, names.at(from));
        const double expected = compare(x, y, to);
        EXPECT_NEAR(convert(value, names.at(from), to, std::pair(x, y)).value, expected,
                    1e-9 * expected)
            << to;
        ++count;
      }
    }
  }
  EXPECT_GT(count, 0);
}

/// Whether the run takes the first of these kernels by products of columns, on a square grid.
bool runs_by_columns(Shape shape, size_t side, const std::vector<Kernel>& kernels,
                     const Options& options) {
  const std::vector<double> values = random_values(shape.rows * shape.columns, 4);
  Grid grid;
  for (size_t k = 0; k < 2 * side; ++k)
    grid.inputs.push_back(
        std::make_shared<CachedMatrix>(input_over({values.data(), shape.rows, shape.columns})));
  for (size_t k = 0; k < side * side; ++k) grid.pairs.push_back({k / side, side + k % side});
  Call call(options);
  return kernel_sums<double>(grid, kernels, Context(call)).front().from_features;
}

TEST(Declarations, APlanNamesTheRouteThatTheRunTakes) {
  const std::vector<std::string> names = {"cka", "cka-kernel=distance"};
  const std::vector<Kernel> kernels = {{Kernel::Type::linear}, {Kernel::Type::distance}};
  std::set<bool> seen;
  for (const Route route : {Route::automatic, Route::features, Route::tiles}) {
    for (const size_t columns : {4, 24, 44, 80}) {
      for (const size_t side : {1, 4}) {
        for (const int count : {1, 2}) {
          const Options options{.route = route};
          const std::vector<Shape> shapes(side, {60, columns});
          const Plan first =
              plan(shapes, shapes, {names.begin(), names.begin() + count}, options).front();
          const bool by_columns =
              runs_by_columns(shapes[0], side, {kernels.begin(), kernels.begin() + count}, options);
          EXPECT_EQ(std::string(first.cost.route) == "products of columns", by_columns)
              << columns << " columns, " << side << " a side, " << count << " kernels";
          if (route == Route::automatic) seen.insert(by_columns);
        }
      }
    }
  }
  EXPECT_EQ(seen.size(), 2);
}

}  // namespace
}  // namespace similis
