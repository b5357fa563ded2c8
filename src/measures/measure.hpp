// The interface between the engine and a measure: `Measure`, and the pair and shared work that it
// is given.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include <similis/scores.hpp>

#include "measures/cost.hpp"
#include "representation/grid.hpp"

namespace similis {

/// Work on a whole grid that several measures share, one object of each type. A type needs only a
/// default constructor and `run(const Grid&, const Context&)`.
class SharedWork {
 public:
  explicit SharedWork(const Options& options) : options_(&options) {}

  [[nodiscard]] const Options& options() const { return *options_; }

  template <class Work>
  Work& join() {
    if (find<Work>() == nullptr) items_.push_back(std::make_unique<Holder<Work>>());
    return *find<Work>();
  }

  /// The work that the measure joined in `plan`.
  template <class Work>
  [[nodiscard]] const Work& get() const {
    return *find<Work>();
  }

  [[nodiscard]] bool empty() const { return items_.empty(); }

  void run(const Grid& grid, const Context& context) {
    for (const auto& item : items_) item->run(grid, context.step(1 / real(items_.size())));
  }

 private:
  struct Item {
    virtual ~Item() = default;
    virtual void run(const Grid& grid, const Context& context) = 0;
  };

  template <class Work>
  struct Holder final : Item {
    void run(const Grid& grid, const Context& context) override { work.run(grid, context); }
    Work work;
  };

  template <class Work>
  [[nodiscard]] Work* find() const {
    for (const auto& item : items_) {
      if (auto* holder = dynamic_cast<Holder<Work>*>(item.get())) return &holder->work;
    }
    return nullptr;
  }

  const Options* options_;
  std::vector<std::unique_ptr<Item>> items_;
};

/// One pair of a grid, after `prep` and `reverse`.
class Cell {
 public:
  Cell(const CachedMatrix& x, const CachedMatrix& y, const CachedMatrix& raw_x,
       const CachedMatrix& raw_y, size_t pair, const SharedWork& shared,
       std::vector<Detail>* details, std::span<const Layer> controls)
      : x(x),
        y(y),
        raw_x(raw_x),
        raw_y(raw_y),
        pair(pair),
        shared(shared),
        controls(controls),
        details_(details) {}

  /// `reduction.compute(*this, context)`, which the measures of this pair share.
  template <class Reduction>
  [[nodiscard]] auto get(const Reduction& reduction, const Context& context) const {
    if (!cache_) cache_ = std::make_shared<Cache>();
    return cache_->get(reduction, context, *this);
  }

  /// The same cell, with other inputs in place of X and Y.
  [[nodiscard]] Cell over(const CachedMatrix& other_x, const CachedMatrix& other_y) const {
    return {other_x, other_y, raw_x, raw_y, pair, shared, details_, controls};
  }

  /// Whether the caller asked what lies behind the score.
  [[nodiscard]] bool wants_details() const { return details_ != nullptr; }

  template <class Values>
  void show(std::string name, std::string meaning, const Values& values,
            bool integers = std::is_integral_v<std::ranges::range_value_t<Values>>) const {
    if (!wants_details()) return;
    std::vector<size_t> shape = {values.size()};
    if constexpr (std::is_same_v<Values, Matrix>) shape = {values.rows(), values.columns()};
    details_->push_back({std::move(name), std::move(meaning), std::move(shape),
                         std::vector<double>(values.begin(), values.end()), integers});
  }

  const CachedMatrix& x;
  const CachedMatrix& y;
  const CachedMatrix& raw_x;  ///< before `prep`
  const CachedMatrix& raw_y;
  size_t pair;
  const SharedWork& shared;
  std::span<const Layer> controls;  ///< after `prep`, for a measure that needs them

 private:
  std::vector<Detail>* details_;
  mutable std::shared_ptr<Cache> cache_;
};

struct Score {
  double value;
  std::string caution = {};  ///< why the value, though right, is easy to misread
  RemarkKind kind = RemarkKind::caution;

  /// The value, with a caution if `is_fixed`: any inputs of these ranks would give it.
  static Score fixed_by_rank(double value, bool is_fixed, std::string_view remedy) {
    if (!is_fixed) return {value};
    return {value,
            concat("there are so many features that the rank is the largest that the rows allow, "
                   "and any data of that rank give this score; ",
                   remedy),
            RemarkKind::trivial};
  }
};

/// What a measure has to know of a pair. The first two can be gathered from batches of rows, so
/// accumulators take such measures, and the planner can stream them. They are then scored on a few
/// rows that stand in for the data, and read the true count from `represented_rows()`.
enum class Needs {
  covariance,            ///< the centred products XᵀX, XᵀY and YᵀY, and the number of rows
  covariance_and_means,  ///< those and the column means, which give the uncentred products too
  kernel,                ///< a kernel's value for every two rows
  neighbours,            ///< each row's nearest neighbours
  repeats,               ///< several responses to each stimulus, as the input's `runs()`
  time,                  ///< the steps of each trial, as its `runs()`; a plain matrix is one trial
  controls,              ///< the rows, and those of `Cell::controls`
  rows,                  ///< anything else
};

/// How the size of a row bears on a score, and so whether a few large rows can decide it.
enum class RowWeight {
  bounded,   ///< ranks, neighbours, normalising or whitening limit what a row can do
  variance,  ///< a row counts as its share of the variance
  kernel,    ///< a row counts as the square of that, as in a product of two linear kernels
};

/// The engine calls `plan`, then `reduce` for each input, then `score` for each pair; the last two
/// from several threads. Inputs have been validated.
class Measure {
 public:
  virtual ~Measure() = default;

  [[nodiscard]] virtual Needs needs() const { return Needs::rows; }

  /// That of the inputs for which it is meant.
  [[nodiscard]] RowDesign design() const {
    if (needs() == Needs::repeats) return RowDesign::repeats;
    return needs() == Needs::time ? RowDesign::time : RowDesign::samples;
  }

  [[nodiscard]] virtual RowWeight row_weight() const {
    const bool sums_rows = needs() == Needs::covariance || needs() == Needs::covariance_and_means;
    return sums_rows ? RowWeight::variance : RowWeight::bounded;
  }

  [[nodiscard]] virtual bool accepts(Kind kind) const { return kind == Kind::features; }

  /// Whether sample i of X goes with sample i of Y. The engine then checks that their counts are
  /// equal.
  [[nodiscard]] virtual bool pairs_rows() const { return true; }

  /// Why a permutation test means nothing for it, although it pairs rows; empty if one does.
  [[nodiscard]] virtual std::string why_untestable() const { return {}; }

  /// Whether `score` iterates, and so may take long on small inputs. It then reports its progress.
  [[nodiscard]] virtual bool searches() const { return false; }

  /// Raised by each correction that changes its numbers, so that checkpoints compute them again.
  [[nodiscard]] virtual unsigned revision() const { return 0; }

  /// Whether it calls BLAS. The engine then holds BLAS at one thread, leaving the cores to the
  /// pool.
  [[nodiscard]] virtual bool uses_blas() const { return false; }

  /// Whether it may only be called on the thread that started the call.
  [[nodiscard]] virtual bool runs_alone() const { return false; }

  /// Whether `reduce` is also wanted for inputs that only ever stand as Y.
  [[nodiscard]] virtual bool reduces_y() const { return true; }

  [[nodiscard]] virtual Cost cost(const PairShape& shape) const { return shape.one_pass(); }

  /// Asks for work on the whole grid, such as kernel angles or lists of neighbours.
  virtual void plan(SharedWork& /*shared*/) const {}

  /// Fills the input's cache, so that pairs do not race to compute one reduction.
  virtual void reduce(const CachedMatrix& /*input*/, const SharedWork& /*shared*/,
                      const Context& /*context*/) const {}

  /// Throws Undefined.
  [[nodiscard]] virtual Score score(const Cell& cell, const Context& context) const = 0;
};

}  // namespace similis
