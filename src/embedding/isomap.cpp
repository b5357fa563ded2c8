#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include <similis/embed.hpp>

#include "embedding/scaling.hpp"
#include "support/text.hpp"

namespace similis {
namespace {

/// Infinite unless one of two items is among the other's nearest. Ties go to the earlier item.
Matrix links_to_nearest(const Matrix& distances, size_t neighbours, const Context& context) {
  const size_t n = distances.rows();
  Matrix links =
      Matrix::of(n, n, context, [](size_t i, size_t j) { return i == j ? 0 : kInfinity; });
  std::vector<size_t> order(n);
  for (size_t i = 0; i < n; ++i) {
    std::iota(order.begin(), order.end(), size_t{0});
    std::ranges::stable_sort(order, {},
                             [&](size_t j) { return j == i ? kInfinity : distances(i, j); });
    for (const size_t j : std::span(order).first(std::min(neighbours, n - 1)))
      links(i, j) = links(j, i) = distances(i, j);
  }
  return links;
}

/// Links the closest two items that no path joins, and returns whether there were any.
bool link_closest_groups(const Matrix& distances, Matrix& paths) {
  const size_t n = paths.rows();
  size_t from = 0;
  size_t to = 0;
  for (size_t i = 0; i < n; ++i) {
    for (size_t j = 0; j < i; ++j) {
      if (std::isinf(paths(i, j)) && (from == to || distances(i, j) < distances(from, to))) {
        from = i;
        to = j;
      }
    }
  }
  if (from == to) return false;
  for (size_t i = 0; i < n; ++i) {
    for (size_t j = 0; j < n; ++j) {
      const double across = paths(i, from) + distances(from, to) + paths(to, j);
      if (across < paths(i, j)) paths(i, j) = paths(j, i) = across;
    }
  }
  return true;
}

}  // namespace

Table isomap(const MatrixView& distances, size_t dimensions, size_t neighbours,
             const Options& options) {
  check_map_shape(distances, dimensions);
  if (neighbours == 0) refuse("Isomap needs at least 1 neighbour, not 0");
  Call call(options);
  const Context context(call);
  const PairTable table = read_pair_table(distances, "distances", context);
  Matrix paths = links_to_nearest(table.entries, neighbours, context);
  shorten_paths(paths, context);
  while (link_closest_groups(table.entries, paths)) context.checkpoint();
  Table points = upright_map(classical_scaling(paths, dimensions, context), table.scale, context);
  call.finish();
  return points;
}

}  // namespace similis
