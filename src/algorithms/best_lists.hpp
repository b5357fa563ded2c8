// The best k candidates of each of many rows, where keys that only rounding has parted are tied.
#pragma once

#include "algorithms/rounding.hpp"
#include "algorithms/shortlists.hpp"

namespace similis {

struct Ties {
  bool found;
  double last_key;  ///< the best key of the last group
};

/// Puts each group of tied candidates, in a list sorted by key, in the order of their indices.
Ties order_ties(std::span<Candidate<double>> sorted, const Rounding& rounding);

/// Of tied candidates the lower index comes first. The order of the offers does not matter.
class BestLists {
 public:
  /// `rounding_of(row)` is the Rounding of that row's keys.
  template <class RoundingOf>
  BestLists(size_t rows, size_t size, const RoundingOf& rounding_of, const Context& context)
      : lists_(rows, size, context),
        rows_(context.budget(), rows),
        floors_(context.budget(), round_up(rows, 64), -kInfinity) {
    for (size_t row = 0; row < rows; ++row) rows_[row] = {rounding_of(row)};
  }

  /// For each row, the key that a candidate must reach; padded for whole vectors.
  [[nodiscard]] const double* floors() const { return floors_.data(); }

  void offer(size_t row, Candidate<double> candidate) {
    if (candidate.key < floors_[row]) return;
    Row& state = rows_[row];
    if (state.last_key < kInfinity && candidate.key < state.last_key &&
        state.rounding.ties(state.last_key, candidate.key)) {
      candidate.key = state.last_key;
    }
    const double before = lists_.floors()[row];
    lists_.offer(row, candidate);
    const double worst = lists_.floors()[row];
    const double dropped = std::min(candidate.key, before);
    state.best_dropped = std::max(state.best_dropped, dropped);
    if (dropped < worst) state.best_beaten = std::max(state.best_beaten, dropped);
    floors_[row] = worst - 2 * state.rounding.at_most(worst);
  }

  struct List {
    std::span<const Candidate<double>> best_first;
    bool has_tie;  ///< whether an index has decided its members or their order
  };

  /// The row stays open if rounding may have decided a tie for its last place. It must then be
  /// offered all its candidates again, after which it closes for certain.
  List close(size_t row);
  [[nodiscard]] bool is_closed(size_t row) const { return floors_[row] == kInfinity; }

 private:
  struct Row {
    Rounding rounding;
    double best_dropped = -kInfinity;
    double best_beaten = -kInfinity;  ///< of those dropped for their key, and not for their index
    double last_key = kInfinity;      ///< in a second round, the key of the tie for the last place
  };

  Shortlists<double> lists_;
  Buffer<Row> rows_;
  Buffer<double> floors_;
};

}  // namespace similis
