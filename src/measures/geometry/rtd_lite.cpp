// RTD-Lite. An edge that is in neither input's minimum spanning tree is not needed in that of their
// entrywise minimum, so each input is reduced to its n − 1 edges, and a pair only merges those.
#include <cmath>
#include <tuple>

#include "algorithms/spanning_tree.hpp"
#include "kernels/median.hpp"
#include "kernels/sums.hpp"
#include "measures/family.hpp"
#include "representation/tile_reader.hpp"

namespace similis {
namespace {

constexpr TreeEdge kNoEdge{kInfinity, 0, 0};

/// Lowers each row's shortest edge to another tree by those of one tile.
void offer_edges(const Tile& tile, const double* squares, const std::uint32_t* trees,
                 TreeEdge* shortest) {
  for_each_entry(tile, squares, [=](size_t i, size_t j, double square) {
    // One branch, which is seldom taken. Either half of its test would be a coin toss.
    const double floor = std::max(shortest[i].length, shortest[j].length);
    if (static_cast<int>(square > floor) + static_cast<int>(trees[i] == trees[j]) > 0) return;
    const TreeEdge edge{square, static_cast<std::uint32_t>(i), static_cast<std::uint32_t>(j)};
    shortest[i] = std::min(shortest[i], edge);
    shortest[j] = std::min(shortest[j], edge);
  });
}

/// With squared lengths, by Borůvka's method: each pass over the tiles joins every tree to its
/// nearest. That at least halves their number, and on real data a few passes are enough.
Forest span_rows(const Gram<double>& gram, const Context& outer) {
  const size_t n = gram.input().rows();
  const Tiling tiling(n, kTileSide);
  const Context context = outer.with_scratch(TileReader<double>::bytes_per_thread(gram, tiling) +
                                             real(n * sizeof(TreeEdge)));
  TileReader<double> reader(gram, tiling, true, context);
  Buffer<TreeEdge> of_rows(context.budget(), context.threads() * n);
  Buffer<TreeEdge> of_trees(context.budget(), n);
  Buffer<std::uint32_t> trees(context.budget(), n);
  Forest forest(n);
  for (double share = 0.4; !forest.is_one_tree(); share *= 0.6) {
    for (std::uint32_t i = 0; i < n; ++i) trees[i] = forest.root(i);
    std::ranges::fill(of_rows, kNoEdge);
    context.for_each(tiling.count(), [&](size_t index, size_t slot) {
      const Tile tile = tiling[index];
      offer_edges(tile, reader.read(tile, slot), trees.data(), &of_rows[slot * n]);
      context.advance(share / real(tiling.count()));
    });
    std::ranges::fill(of_trees, kNoEdge);
    for (size_t k = 0; k < of_rows.size(); ++k)
      of_trees[trees[k % n]] = std::min(of_trees[trees[k % n]], of_rows[k]);
    for (const TreeEdge& edge : of_trees) forest.offer(edge);  // kNoEdge joins nothing
  }
  return forest;
}

/// The minimum spanning tree of the rows, shortest edge first, in units of a quantile.
struct SpanRows {
  double quantile;

  [[nodiscard]] Buffer<TreeEdge> compute(const CachedMatrix& input, const Context& context) const {
    constexpr size_t kUsualPasses = 5;
    const CachedMatrix transient = input.over(input.reader());  // only the tree is worth caching
    const Storage storage = choose_storage<double>({unowned(input)}, kUsualPasses, context).front();
    const Gram<double> gram(transient, {Origin::first_row}, storage, context.step(0.4));
    const auto [lower, upper, share] =
        squared_distance_quantile(gram, quantile, Median::all, context);
    const double unit = std::lerp(std::sqrt(lower), std::sqrt(upper), share);
    if (unit == 0) {
      throw Undefined(concat("the ", quantile, " quantile of its distances, with each row's to ",
                             "itself, is 0; it needs more different rows or a higher quantile"),
                      &input);
    }
    const Forest forest = span_rows(gram, context.step(storage == Storage::whole ? 0.6 : 1));
    Buffer<TreeEdge> tree(context.budget(), forest.edges().size());
    std::ranges::copy(forest.edges(), tree.begin());
    std::sort(tree.begin(), tree.end());
    for (TreeEdge& edge : tree) edge.length = std::sqrt(edge.length) / unit;
    return tree;
  }

  [[nodiscard]] static Buffer<TreeEdge> reorder(
      const std::shared_ptr<const Buffer<TreeEdge>>& original, const CachedMatrix& shuffled,
      const Context& context) {
    const Order& order = *shuffled.order();
    Order places(order.size());
    for (std::uint32_t i = 0; i < order.size(); ++i) places[order[i]] = i;
    Buffer<TreeEdge> tree = original->copy(context.budget());
    for (TreeEdge& edge : tree) edge = {edge.length, places[edge.first], places[edge.second]};
    return tree;
  }

  bool operator==(const SpanRows&) const = default;
};

class RtdLite final : public Measure {
 public:
  explicit RtdLite(const ParsedName& parsed)
      : span_{parsed.number("quantile")}, directed_(parsed.has("directed")) {}

  /// An RDM could hold distances or their squares, and the two have different values.
  [[nodiscard]] bool accepts(Kind kind) const override { return kind != Kind::rdm; }

  [[nodiscard]] Cost cost(const PairShape& shape) const override {
    Cost cost = shape.tiles(5 * sizeof(TreeEdge));
    cost.operations *= 5;
    return cost;
  }

  void reduce(const CachedMatrix& input, const SharedWork& /*shared*/,
              const Context& context) const override {
    if (input.rows() > 1) std::ignore = input.get(span_, context);
  }

  [[nodiscard]] Score score(const Cell& cell, const Context& context) const override {
    const size_t n = cell.x.rows();
    if (n < 2) throw too_few_rows(2, n);
    const auto x = cell.x.get(span_, context);
    const auto y = cell.y.get(span_, context);
    Buffer<TreeEdge> both(context.budget(), x->size() + y->size());
    std::ranges::merge(*x, *y, both.begin(), {}, &TreeEdge::length, &TreeEdge::length);
    Forest joint(n);
    for (const TreeEdge& edge : both) joint.offer(edge);
    const std::span edges = joint.edges();
    // No tree's kth edge is shorter than the joint tree's, so no term is negative and none cancels.
    std::array<double, 2> excess{};
    for (size_t k = 0; k < edges.size(); ++k) {
      excess[0] += (*x)[k].length - edges[k].length;
      excess[1] += (*y)[k].length - edges[k].length;
    }
    if (cell.wants_details()) {
      const std::array<std::span<const TreeEdge>, 3> trees = {*x, *y, edges};
      cell.show("divergences", "f(D) and f(E)", excess);
      cell.show(
          "lengths", "the edges' lengths in the trees of D, of E and of M, in ascending order",
          Matrix::of(3, n - 1, context, [&](size_t t, size_t k) { return trees[t][k].length; }));
      const auto end_of = [&](size_t k, size_t end) {
        return end == 0 ? edges[k].first : edges[k].second;
      };
      cell.show("edges", "the two rows that each edge of M's tree joins",
                Matrix::of(n - 1, 2, context, end_of), true);
    }
    return {directed_ ? excess[0] : (excess[0] + excess[1]) / 2};
  }

 private:
  SpanRows span_;
  bool directed_;
};

}  // namespace

Family rtd_lite_family() {
  const Token quantile =
      Token::number("quantile",
                    "each matrix of distances is divided by this quantile of its n² entries")
          .above(0)
          .at_most(1)
          .by_default("0.9");
  return {{.form = {"rtd_lite",
                    "Topology divergence: how differently the rows join into clusters",
                    {quantile,
                     Token::flag(
                         "directed",
                         "look in one direction only: the value is f(D), not its mean with f(E)")}},
           .formula = "½ (f(D) + f(E)), where D and E are the scaled Euclidean distances of X and "
                      "Y, and f(D) is the length of D's minimum spanning tree less that of "
                      "M = min(D, E)",
           .equations =
               {{R"(\frac{f(D) + f(E)}{2})",
                 "$D$ and $E$ hold the Euclidean distances between the rows of $X$ and of $Y$, "
                 "each divided by its own `quantile`."},
                {R"(f(D) = \mathrm{MST}(D) - \mathrm{MST}(\min(D, E)))",
                 "MST is the length of the minimum spanning tree: the shortest set of links that "
                 "joins all the rows. The minimum of $D$ and $E$ is taken entry by entry."}},
           .notes = "It grows with the number of rows, so compare only values from the same number "
                    "of rows. It does not obey the triangle inequality. It is undefined if a "
                    "quantile is 0, as when nearly all rows are equal. Each input costs a few "
                    "passes of O(n²p) time, in O(n) memory, and a pair then costs next to nothing.",
           .source = "RTD-Lite (AISTATS 2025), after Barannikov et al. (2022)",
           .examples = {"rtd_lite", "rtd_lite-quantile=0.75-directed"},
           .traits =
               [](const ParsedName& parsed) {
                 return Traits{.low = 0,
                               .closer = Direction::lower,
                               .symmetric = !parsed.has("directed"),
                               .invariances = kRigidMotions | kScale};
               }},
          construct<RtdLite>};
}

}  // namespace similis
