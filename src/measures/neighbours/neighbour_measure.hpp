// What the measures on nearest neighbours share: one search of each input, for the largest k.
#pragma once

#include "measures/family.hpp"
#include "representation/neighbours.hpp"
#include "representation/scaled_reader.hpp"

namespace similis {

/// With fewer rows, chance alone can look like the effect of ties.
inline constexpr size_t kRowsToJudgeTies = 30;

/// The token `topk=`. With `always_written`, canonical names spell out its default too.
Token topk_token(const char* fallback, bool always_written, double least = 1);
Token neighbors_token(const char* fallback);

/// The changes that leave an input's lists as they are.
unsigned invariances_of(Nearness nearness);

class NeighbourMeasure : public Measure {
 public:
  NeighbourMeasure(const ParsedName& parsed, Nearness nearness)
      : k_(parsed.integer("topk")), nearness_(nearness) {}

  [[nodiscard]] Needs needs() const override { return Needs::neighbours; }

  [[nodiscard]] unsigned revision() const override { return 1; }

  void plan(SharedWork& shared) const final;

  [[nodiscard]] Cost cost(const PairShape& shape) const override {
    return shape.tiles(k_ < static_cast<size_t>(shape.n) ? 20 * real(k_) : 0);
  }

 protected:
  [[nodiscard]] size_t k() const { return k_; }

  /// Lists of at least k neighbours for each row. Throws Undefined.
  [[nodiscard]] std::shared_ptr<const Neighbours> neighbours(const CachedMatrix& input,
                                                             const SharedWork& shared,
                                                             const Context& context) const;

  /// The value, with a caution if ties have drawn both inputs' lists to the same first rows.
  [[nodiscard]] Score checked_for_ties(double value, const Cell& cell,
                                       const Context& context) const;

 private:
  size_t k_;
  Nearness nearness_;
};

/// The mean of a term for each row, which `cell`'s details show. fill(rows, terms) writes those of
/// some rows.
double mean_over_rows(const Cell& cell, const std::function<void(Range, double*)>& fill,
                      const Context& context);

/// Dot products of one row with others, scaled but not centred.
class RowProducts {
 public:
  RowProducts(const CachedMatrix& input, const Context& context)
      : scaled_(input, Origin::zero, context), rows_(2, input.columns(), context) {}

  void select(size_t row) { read(row, 0); }
  double with(size_t row) { return dot(rows_.row(0), read(row, 1)); }

 private:
  std::span<const double> read(size_t row, size_t place) {
    scaled_.read({{row, 1}, {0, rows_.columns()}}, rows_.row(place).data(), rows_.columns());
    return rows_.row(place);
  }

  ScaledReader scaled_;
  Matrix rows_;
};

/// Where each row stands in one list of neighbours, in a table that suits many short lists in turn.
class ListPositions {
 public:
  explicit ListPositions(size_t k) : slots_(std::bit_ceil(4 * k)) {}

  void assign(std::span<const std::uint32_t> list) {
    std::ranges::fill(slots_, Slot{});
    for (std::uint32_t i = 0; i < list.size(); ++i) slots_[slot_of(list[i])] = {list[i], i + 1};
  }

  /// From 1; 0 if it is not in the list.
  [[nodiscard]] size_t of(std::uint32_t row) const { return slots_[slot_of(row)].position; }

 private:
  struct Slot {
    std::uint32_t row = 0;
    std::uint32_t position = 0;
  };

  [[nodiscard]] size_t slot_of(std::uint32_t row) const {
    size_t slot = (row * std::uint64_t{0x9E3779B97F4A7C15}) >> 32U;
    for (;; ++slot) {
      slot &= slots_.size() - 1;
      if (slots_[slot].position == 0 || slots_[slot].row == row) return slot;
    }
  }

  std::vector<Slot> slots_;
};

}  // namespace similis
