// Sorting and ranking numbers in nearly linear time, with exact ties.
#pragma once

#include <cstdint>
#include <span>

#include "algorithms/rounding.hpp"
#include "support/context.hpp"

namespace similis {

/// The sorted positions that hold one value.
struct TieGroup {
  std::uint32_t begin;
  std::uint32_t end;
};

/// Sorts numbers other than NaN. It keeps its buffers, to sort many vectors of one size in turn.
/// A long vector is shared among the context's threads.
class Sorter {
 public:
  Sorter(size_t size, const Context& context, Rounding rounding = {});

  /// Without ties. Crowded values can take as much again.
  static double bytes(size_t size) { return real(size * sizeof(Item)); }

  /// Finds the order and the ties. The values are not read again, so they may then be freed.
  void sort(std::span<const double> values);

  /// These are of the vector that was sorted last.
  [[nodiscard]] size_t size() const { return size_; }
  [[nodiscard]] std::span<const TieGroup> ties() const { return {ties_.data(), tie_count_}; }

  /// Calls visit(index, position, group) for each value in ascending order, where `group` is the
  /// positions of the values that tie with it.
  template <class Visit>
  void rank(std::span<const double> values, const Visit& visit) {
    sort(values);
    walk(
        {0, size_},
        [&](size_t index, size_t position) {
          visit(index, position, Range{position, 1});
        },
        [&](size_t index, size_t position, size_t tie) {
          visit(index, position, Range{ties_[tie].begin, ties_[tie].end - ties_[tie].begin});
        });
  }

  /// Writes for each value alone(its position), or else tied(the number of its tie).
  template <class T, class Alone, class Tied>
  void label(T* out, const Alone& alone, const Tied& tied) const {
    const auto label_piece = [&](Range positions) {
      walk(
          positions, [&](size_t index, size_t position) { out[index] = alone(position); },
          [&](size_t index, size_t, size_t tie) { out[index] = tied(tie); });
    };
    const Range all{0, size_};
    if (size_ <= kItemsPerTask) return label_piece(all);
    context_.for_each(all.pieces(kItemsPerTask),
                      [&](size_t task, size_t) { label_piece(all.piece(task, kItemsPerTask)); });
  }

  /// Writes each value's rank, doubled and centred: integers that sum to 0, even with ties.
  void centred_ranks(std::int32_t* out) const;
  void centred_ranks(std::span<const double> values, std::int32_t* out) {
    sort(values);
    centred_ranks(out);
  }

 private:
  /// A quantised value, its key, in the high bits, and its index in the low `index_bits_`.
  using Item = std::uint64_t;
  static constexpr size_t kItemsPerTask = size_t{1} << 17U;

  template <class Alone, class Tied>
  void walk(Range positions, const Alone& alone, const Tied& tied) const {
    const Item* items = items_.data();
    const Item mask = (Item{1} << index_bits_) - 1;
    const size_t last = positions.end();
    const std::span groups = ties();
    auto tie = static_cast<size_t>(
        std::ranges::upper_bound(groups, positions.begin, {}, &TieGroup::end) - groups.begin());
    for (size_t at = positions.begin; at < last; ++tie) {
      const bool is_tie = tie < groups.size();
      const size_t begin = is_tie ? std::min<size_t>(groups[tie].begin, last) : last;
      const size_t end = is_tie ? std::min<size_t>(groups[tie].end, last) : last;
      for (; at < begin; ++at) alone(static_cast<size_t>(items[at] & mask), at);
      for (; at < end; ++at) tied(static_cast<size_t>(items[at] & mask), at, tie);
    }
  }

  /// Only items whose keys are within `reach` can tie.
  void find_ties(const double* values, Item reach);
  void add_tie(size_t begin, size_t end);

  Context context_;
  Rounding rounding_;
  size_t size_ = 0;
  unsigned index_bits_ = 0;
  size_t tie_count_ = 0;
  Buffer<Item> items_;
  Buffer<Item> spare_;
  Buffer<TieGroup> ties_;
};

/// Makes the values that tie equal, for numbers that leave us before they are ranked. NaN stays.
void join_ties(std::span<double> values, Rounding rounding, const Context& context);

}  // namespace similis
