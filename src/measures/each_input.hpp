// Filling the caches of a grid's inputs, as shared work, before its pairs are scored.
#pragma once

#include <optional>
#include <tuple>

#include "representation/grid.hpp"

namespace similis {

/// With `in_turn`, one input at a time has all the threads and all the memory.
template <class Reduction>
void reduce_each(const std::vector<CachedMatrixPtr>& inputs, const Reduction& reduction,
                 bool in_turn, const Context& context) {
  const Context each =
      in_turn ? context.step(1 / real(inputs.size())) : context.split(inputs.size());
  (in_turn ? context.serial() : context).for_each(inputs.size(), [&](size_t i, size_t) {
    try {
      if (inputs[i]->rows() > 1) std::ignore = inputs[i]->get(reduction, each);
    } catch (const Undefined&) {
      return;  // each of its pairs will meet it again, and report it
    }
  });
}

/// Shared work for a measure that reads an n × n table of an input, a strip of rows at a time. A
/// single pair makes each strip as it needs it. Tables that will be read again are cached whole, if
/// they fit. `Table` is that reduction, with kBytesPerEntry, and kOfBoth if X has a table too.
template <class Table>
class RowTables {
 public:
  void want(const Table& table) {
    if (std::ranges::find(wanted_, table) == wanted_.end()) wanted_.push_back(table);
  }

  void run(const Grid& grid, const Context& context) {
    std::vector<bool> is_read(grid.inputs.size(), Table::kOfBoth);
    for (const Pair pair : grid.pairs) is_read[pair.y] = true;
    std::vector<CachedMatrixPtr> inputs;
    bool is_read_again = grid.pairs.size() > 1;
    double bytes = 0;
    for (size_t i = 0; i < grid.inputs.size(); ++i) {
      const CachedMatrix& input = *grid.inputs[i];
      is_read_again = is_read_again || input.original() || input.reuse() == Reuse::repeated;
      if (!is_read[i]) continue;
      inputs.push_back(grid.inputs[i]);
      bytes += (input.original() ? 2 : 1) * Table::kBytesPerEntry * real(input.rows()) *
               real(input.rows());
    }
    const Context each = context.step(1 / real(wanted_.size()));
    if (!is_read_again || !context.affords(bytes * real(wanted_.size()))) {
      streaming_ = each.step(1 / real(grid.pairs.size()));
      return;
    }
    for (const Table& table : wanted_) reduce_each(inputs, table, false, each);
  }

  [[nodiscard]] bool are_cached() const { return !streaming_; }

  /// Reports that a further fraction of a pair is done. The time goes there if nothing is cached.
  void advance(double fraction) const {
    if (streaming_) streaming_->advance(fraction);
  }

 private:
  std::vector<Table> wanted_;
  std::optional<Context> streaming_;
};

}  // namespace similis
