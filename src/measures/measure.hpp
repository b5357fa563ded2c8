// What the engine needs of a measure.
#pragma once

#include <memory>
#include <string>
#include <vector>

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
struct Cell {
  const Input& x;
  const Input& y;
  size_t pair;
  const SharedWork& shared;
};

struct Score {
  double value;
  std::string caution = {};  ///< why the value, though right, is easy to misread
};

/// The engine calls `plan`, then `reduce` for each input, then `score` for each pair; the last two
/// from several threads. Inputs have been validated, and their row counts are equal.
class Measure {
 public:
  virtual ~Measure() = default;

  [[nodiscard]] virtual bool accepts(Kind kind) const { return kind == Kind::features; }

  virtual void plan(SharedWork& /*shared*/) const {}

  /// Fills the input's cache, so that pairs do not race to compute one reduction.
  virtual void reduce(const Input& /*input*/, const Context& /*context*/) const {}

  /// Throws Undefined.
  [[nodiscard]] virtual Score score(const Cell& cell, const Context& context) const = 0;
};

}  // namespace similis
