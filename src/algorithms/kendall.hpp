// Kendall's rank correlations, in O(m log m) for a pair once each vector is sorted.
#pragma once

#include "algorithms/ranking.hpp"

namespace similis {

enum class Tau { a, b, c };

/// A vector's order: each value's place, which is its sorted position or the number of its tie.
class Ordering {
 public:
  /// The bit that marks a place as the number of a tie.
  static constexpr std::uint32_t kTied = std::uint32_t{1} << 31U;

  Ordering() = default;
  Ordering(std::span<const double> values, const Context& context, Rounding rounding = {});
  /// Of the vector that it sorted last.
  Ordering(const Sorter& sorter, const Context& context);

  /// The ordering of the same values in another order, in which move(from, to) puts their places.
  template <class Move>
  [[nodiscard]] Ordering rearranged(const Move& move, const Context& context) const {
    Ordering other;
    other.places_ = {context.budget(), places_.size()};
    move(places_.data(), other.places_.data());
    other.keep_ties(ties(), context);
    return other;
  }

  [[nodiscard]] std::span<const std::uint32_t> places() const { return places_; }
  [[nodiscard]] std::span<const TieGroup> ties() const { return ties_; }
  [[nodiscard]] size_t tied_values() const { return tied_values_; }
  [[nodiscard]] std::uint64_t tied_pairs() const { return tied_pairs_; }
  [[nodiscard]] size_t distinct() const { return places_.size() - tied_values_ + ties_.size(); }
  [[nodiscard]] bool is_constant() const { return distinct() < 2; }

  /// Writes each value's rank, doubled and centred. Ties share their mean rank.
  void centred_ranks(std::span<double> out) const;

 private:
  void keep_ties(std::span<const TieGroup> ties, const Context& context);

  Buffer<std::uint32_t> places_;
  Buffer<TieGroup> ties_;
  size_t tied_values_ = 0;
  std::uint64_t tied_pairs_ = 0;
};

/// The pairs of entries, by how two vectors order them. Each pair is of one kind.
struct PairCounts {
  std::int64_t concordant = 0;
  std::int64_t tied_in_both = 0;
  std::int64_t discordant = 0;
  std::int64_t tied_in_one = 0;
};

/// Of two vectors of one length.
PairCounts count_concordance(const Ordering& x, const Ordering& y, const Context& context);

/// If either is constant, tau-a is 0 and the others are NaN.
double kendall_tau(const Ordering& x, const Ordering& y, Tau variant, const Context& context);

}  // namespace similis
