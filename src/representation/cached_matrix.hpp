// The private side of a Representation: a reader of its matrix, its kind, and a cache of what
// measures derive from it.
#pragma once

#include <cmath>
#include <cstdint>
#include <optional>
#include <stdexcept>

#include <similis/representation.hpp>

#include "representation/block_reader.hpp"
#include "representation/cache.hpp"
#include "support/text.hpp"

namespace similis {

struct RowSummary;
class CachedMatrix;
using CachedMatrixPtr = std::shared_ptr<const CachedMatrix>;

/// Row i of a shuffled input is row order[i] of the original.
using Order = std::vector<std::uint32_t>;

class CachedMatrix {
 public:
  CachedMatrix(BlockReaderPtr reader, Kind kind, bool single_precision, Reuse reuse)
      : reader_(std::move(reader)),
        kind_(kind),
        single_precision_(single_precision),
        reuse_(reuse) {}

  [[nodiscard]] const BlockReaderPtr& reader() const { return reader_; }
  [[nodiscard]] Kind kind() const { return kind_; }
  [[nodiscard]] Reuse reuse() const { return reuse_; }
  [[nodiscard]] size_t rows() const { return reader_->rows(); }
  [[nodiscard]] size_t columns() const { return reader_->columns(); }
  [[nodiscard]] Shape shape() const { return {rows(), columns()}; }
  /// Whether the caller's numbers were float32 or narrower.
  [[nodiscard]] bool single_precision() const { return single_precision_; }

  [[nodiscard]] RowDesign design() const { return runs_ ? runs_->design : RowDesign::samples; }
  /// The rows of each stimulus or trial. Without a design, all rows are one run.
  [[nodiscard]] std::vector<Range> runs() const {
    return runs_ ? runs_->rows : std::vector<Range>{{0, rows()}};
  }
  /// How many things are paired, shuffled and drawn: the runs of a design, or else the rows.
  [[nodiscard]] size_t sample_count() const { return runs_ ? runs_->rows.size() : rows(); }
  /// What messages call those.
  [[nodiscard]] const char* sample_noun() const;
  /// The same numbers in runs of these lengths, with an empty cache.
  [[nodiscard]] CachedMatrix in_runs(RowDesign design, const std::vector<size_t>& lengths) const;

  /// `reduction.compute(*this, context)`, from the cache if it is there. A reduction that has
  /// `reorder(value, shuffled, context)` makes a shuffled input's value from the original's.
  template <class Reduction>
  [[nodiscard]] auto get(const Reduction& reduction, const Context& context) const
      -> std::shared_ptr<const decltype(reduction.compute(*this, context))> {
    if constexpr (requires { &Reduction::reorder; }) {
      if (original_) return cache_->get(Reordered<Reduction>{reduction}, context, *this);
    }
    return cache_->get(reduction, context, *this);
  }

  /// The data behind a stand-in, which is a few rows whose columns have the same products.
  struct Whole {
    size_t rows;
    double norm;  ///< without centring
    std::shared_ptr<const RowSummary> summary;
    size_t side;  ///< in the summary: 0 for X, 1 for Y
  };
  static CachedMatrix stand_in(BlockReaderPtr reader, Whole whole) {
    CachedMatrix input(std::move(reader), Kind::features, false, Reuse::once);
    input.stood_for_ = std::make_shared<Whole>(std::move(whole));
    return input;
  }
  /// Null unless it is a stand-in.
  [[nodiscard]] const Whole* stood_for() const { return stood_for_.get(); }
  /// The number of rows of the data, which for a stand-in is more than `rows()`.
  [[nodiscard]] size_t represented_rows() const { return stood_for_ ? stood_for_->rows : rows(); }
  /// The factor by which a stand-in's means and standard deviations exceed those of its data.
  [[nodiscard]] double inflation() const {
    return std::sqrt(real(represented_rows()) / real(rows()));
  }

  /// The same samples in another order.
  static CachedMatrix shuffle(CachedMatrixPtr original, std::shared_ptr<const Order> order) {
    CachedMatrix shuffled = original->pick({order->begin(), order->end()});
    if (original->runs_) return shuffled;  // `reorder` knows only orders of rows
    shuffled.original_ = std::move(original);
    shuffled.order_ = std::move(order);
    return shuffled;
  }
  /// Both are null unless it is shuffled.
  [[nodiscard]] const CachedMatrixPtr& original() const { return original_; }
  [[nodiscard]] const std::shared_ptr<const Order>& order() const { return order_; }

  /// An input of the same kind and design over other numbers, with an empty cache.
  [[nodiscard]] CachedMatrix over(BlockReaderPtr reader) const {
    CachedMatrix other(std::move(reader), kind_, single_precision_, reuse_);
    other.runs_ = runs_;
    return other;
  }

  /// The input made of these samples.
  [[nodiscard]] CachedMatrix samples(Range rows) const {
    return over(slice(reader_, {rows, kind_ == Kind::features ? Range{0, columns()} : rows}));
  }

  /// The input made of these rows or, under a design, of these runs.
  [[nodiscard]] CachedMatrix pick(const std::vector<size_t>& chosen) const;

 private:
  struct Runs {
    RowDesign design;
    std::vector<Range> rows;
  };

  template <class Reduction>
  struct Reordered {
    Reduction reduction;
    [[nodiscard]] auto compute(const CachedMatrix& shuffled, const Context& context) const {
      return reduction.reorder(shuffled.original_->get(reduction, context), shuffled, context);
    }
    bool operator==(const Reordered&) const = default;
  };

  std::shared_ptr<const Runs> runs_;
  std::shared_ptr<const Whole> stood_for_;
  CachedMatrixPtr original_;
  std::shared_ptr<const Order> order_;
  BlockReaderPtr reader_;
  Kind kind_;
  bool single_precision_;
  Reuse reuse_;
  std::shared_ptr<Cache> cache_ = std::make_shared<Cache>();
};

/// Borrows a matrix of features that the library itself has computed.
inline CachedMatrix input_over(const MatrixView& matrix) {
  return {borrow_matrix(matrix), Kind::features, false, Reuse::once};
}

/// A score has no value. The engine turns this into NaN, and names the input if one is to blame.
struct Undefined : std::runtime_error {
  explicit Undefined(const std::string& reason, const CachedMatrix* culprit = nullptr)
      : std::runtime_error(reason), culprit(culprit) {}
  const CachedMatrix* culprit;
};

inline Undefined too_few_rows(size_t needed, size_t rows) {
  return Undefined(
      concat("it needs at least ", needed, " rows, and there ", rows == 1 ? "is " : "are ", rows));
}

}  // namespace similis
