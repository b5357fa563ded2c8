#include "algorithms/transport.hpp"

#include <cstdint>
#include <utility>

#include "algorithms/assignment.hpp"

namespace similis {
namespace {

using Masses = std::vector<std::uint64_t>;

/// A mass of 1 becomes this much, so that the perturbations of all rows stay below half of it.
std::uint64_t perturbed_unit(size_t rows) { return 2 * rows + 1; }

/// A basis: a spanning tree over the rows, and then the columns. The potentials at the two ends of
/// each of its arcs add up to the arc's gain.
class TransportTree {
 public:
  /// Starts greedily. The masses are positive, with equal totals, and are slightly perturbed so
  /// that no pivot is degenerate.
  TransportTree(const Matrix& gains, const Masses& supplies, Masses demands)
      : gains_(gains),
        rows_(gains.rows()),
        unit_(perturbed_unit(gains.rows())),
        nodes_(gains.rows() + gains.columns()),
        potentials_(nodes_.size()) {
    for (std::uint64_t& demand : demands) demand *= unit_;
    demands.back() += rows_;
    std::vector<double> closed(gains.columns());
    size_t root = 0;
    for (size_t row = 0; row < rows_; ++row) {
      for (std::uint64_t supply = supplies[row] * unit_ + 1; supply > 0;) {
        const size_t column = best_column(row, closed.data());
        const std::uint64_t flow = std::min(supply, demands[column]);
        supply -= flow;
        demands[column] -= flow;
        if (demands[column] == 0) closed[column] = kInfinity;
        root = supply == 0 ? rows_ + column : row;
        attach(supply == 0 ? row : rows_ + column, root, flow);
      }
    }
    for (size_t node = nodes_[root].child; node != kNone; node = nodes_[node].next) refresh(node);
  }

  /// How much a unit of mass would gain on the best arc of this row.
  [[nodiscard]] double advantage(size_t row) const {
    return simd::loops().largest_difference(gains_.row(row).data(), &potentials_[rows_],
                                            gains_.columns()) -
           potentials_[row];
  }

  /// Brings that arc into the tree. Flow falls on every other arc of the cycle that it closes.
  void pivot(size_t row) {
    const std::array<size_t, 2> ends = {row, rows_ + best_column(row, &potentials_[rows_])};
    size_t leaving = kNone;
    size_t leaving_side = 0;
    walk_cycle(ends, [&](size_t node, size_t side, bool falls) {
      if (!falls || (leaving != kNone && nodes_[node].flow >= nodes_[leaving].flow)) return;
      leaving = node;
      leaving_side = side;
    });
    std::uint64_t flow = nodes_[leaving].flow;
    walk_cycle(ends, [&](size_t node, size_t, bool falls) {
      nodes_[node].flow = falls ? nodes_[node].flow - flow : nodes_[node].flow + flow;
    });
    // The path from the new arc to the leaving one turns upside down.
    size_t parent = ends.at(1 - leaving_side);
    for (size_t node = ends.at(leaving_side); parent != leaving;) {
      const Node old = nodes_[node];
      detach(node);
      attach(node, parent, std::exchange(flow, old.flow));
      parent = std::exchange(node, old.parent);
    }
    refresh(ends.at(leaving_side));
  }

  /// With each mass divided by `total`.
  [[nodiscard]] std::vector<Shipment> plan(std::uint64_t total) const {
    std::vector<Shipment> shipments;
    for (size_t node = 0; node < nodes_.size(); ++node) {
      const std::uint64_t unperturbed = (nodes_[node].flow + rows_) / unit_;
      if (unperturbed == 0) continue;
      const auto [row, column] = std::minmax(node, nodes_[node].parent);
      shipments.push_back({row, column - rows_, real(unperturbed) / real(total)});
    }
    return shipments;
  }

 private:
  static constexpr size_t kNone = SIZE_MAX;

  struct Node {
    size_t parent = kNone;
    size_t child = kNone;
    size_t next = kNone;
    size_t previous = kNone;
    size_t depth = 0;
    std::uint64_t flow = 0;  ///< on the arc to the parent
    double gain = 0;         ///< of the arc to the parent
  };

  [[nodiscard]] size_t best_column(size_t row, const double* charges) const {
    const double* gains = gains_.row(row).data();
    const double best = simd::loops().largest_difference(gains, charges, gains_.columns());
    size_t column = 0;
    while (gains[column] - charges[column] != best) ++column;
    return column;
  }

  template <class Visit>
  void walk_cycle(std::array<size_t, 2> ends, const Visit& visit) const {
    while (ends[0] != ends[1]) {
      const size_t side = nodes_[ends[0]].depth >= nodes_[ends[1]].depth ? 0 : 1;
      size_t& node = ends.at(side);
      visit(node, side, (node < rows_) == (side == 0));
      node = nodes_[node].parent;
    }
  }

  void attach(size_t node, size_t parent, std::uint64_t flow) {
    Node& entry = nodes_[node];
    entry.parent = parent;
    entry.flow = flow;
    entry.gain = gains_(std::min(node, parent), std::max(node, parent) - rows_);
    entry.previous = kNone;
    entry.next = std::exchange(nodes_[parent].child, node);
    if (entry.next != kNone) nodes_[entry.next].previous = node;
  }

  void detach(size_t node) {
    const Node& entry = nodes_[node];
    (entry.previous == kNone ? nodes_[entry.parent].child : nodes_[entry.previous].next) =
        entry.next;
    if (entry.next != kNone) nodes_[entry.next].previous = entry.previous;
  }

  /// Depths and potentials of a subtree, from those of its parent.
  void refresh(size_t top) {
    for (size_t node = top;;) {
      Node& entry = nodes_[node];
      entry.depth = nodes_[entry.parent].depth + 1;
      potentials_[node] = entry.gain - potentials_[entry.parent];
      if (entry.child != kNone) {
        node = entry.child;
        continue;
      }
      while (node != top && nodes_[node].next == kNone) node = nodes_[node].parent;
      if (node == top) return;
      node = nodes_[node].next;
    }
  }

  const Matrix& gains_;
  size_t rows_;
  std::uint64_t unit_;
  std::vector<Node> nodes_;
  std::vector<double> potentials_;
};

std::vector<Shipment> network_simplex(const Matrix& gains, const Masses& supplies,
                                      const Masses& demands, std::uint64_t total,
                                      const Context& context) {
  constexpr double kRounding = 1e-12;
  constexpr size_t kRowsPerPivot = 8;  // the best arc of more rows saves pivots, but costs scans
  const size_t rows = gains.rows();
  TransportTree tree(gains, supplies, demands);
  for (size_t row = 0, rows_without_gain = 0; rows_without_gain < rows;) {
    double most = kRounding;
    size_t chosen = rows;
    for (size_t k = 0; k < std::min(kRowsPerPivot, rows); ++k, ++rows_without_gain) {
      row = (row + 1) % rows;
      if (row == 0) context.checkpoint();
      const double advantage = tree.advantage(row);
      if (advantage <= most) continue;
      most = advantage;
      chosen = row;
    }
    if (chosen == rows) continue;
    tree.pivot(chosen);
    rows_without_gain = 0;
  }
  return tree.plan(total);
}

}  // namespace

std::vector<Shipment> best_transport(const Matrix& gains, const Context& context) {
  const size_t rows = gains.rows();
  if (rows == gains.columns()) {
    std::vector<Shipment> plan;
    for (const std::ptrdiff_t column : best_assignment(gains, context).column_of_row)
      plan.push_back({plan.size(), static_cast<size_t>(column), 1 / real(rows)});
    return plan;
  }
  return network_simplex(gains, Masses(rows, gains.columns()), Masses(gains.columns(), rows),
                         gains.size(), context);
}

std::vector<Shipment> best_partial_transport(const Matrix& gains, double mass,
                                             const Context& context) {
  const size_t rows = gains.rows();
  const size_t columns = gains.columns();
  // Masses are integers, as fine as 64 bits allow. Any mass that rounds to 0 or 1 of them fits on
  // the best arc alone, so its plan is the same.
  const std::uint64_t grains = (std::uint64_t{1} << 62U) / perturbed_unit(rows + 1) / gains.size();
  const std::uint64_t whole = grains * gains.size();
  const auto shipped = std::max<std::uint64_t>(static_cast<std::uint64_t>(mass * real(whole)), 1);
  if (mass == 1 || shipped >= whole) return best_transport(gains, context);
  // A further row and column take what is not shipped, and lose more than any gain if they meet.
  const Matrix bordered = Matrix::of(rows + 1, columns + 1, context, [&](size_t i, size_t j) {
    if (i < rows && j < columns) return gains(i, j);
    return i == rows && j == columns ? -2.0 : 0.0;
  });
  Masses supplies(rows + 1, grains * columns);
  Masses demands(columns + 1, grains * rows);
  supplies.back() = demands.back() = whole - shipped;
  std::vector<Shipment> plan = network_simplex(bordered, supplies, demands, shipped, context);
  std::erase_if(plan,
                [&](const Shipment& one) { return one.row == rows || one.column == columns; });
  return plan;
}

}  // namespace similis
