// What a computation may use: threads, memory, precision and a share of the progress bar.
#pragma once

#include <array>
#include <chrono>
#include <thread>

#include <similis/options.hpp>

#include "support/memory.hpp"
#include "support/thread_pool.hpp"

namespace similis {

/// The state of one call, which all of its threads share.
class Call {
 public:
  /// `operations` is a rough count. A call with few of them would be over before another thread
  /// could wake, so it uses none and reports no progress on the way.
  explicit Call(const Options& options, double operations = kInfinity);
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;

  /// Reports completion.
  void finish() const;

 private:
  friend class Context;
  using Clock = std::chrono::steady_clock;

  void checkpoint();

  const Options& options_;
  std::shared_ptr<Budget> budget_;
  Team team_;
  std::thread::id owner_ = std::this_thread::get_id();
  bool brief_;
  Clock::time_point last_report_;
  std::atomic<double> done_ = 0;
  std::atomic<bool> stopped_ = false;
  std::exception_ptr stop_cause_;
};

/// One computation's part of a call. Cheap to copy.
class Context {
 public:
  explicit Context(Call& call)
      : call_(&call),
        options_(&call.options_),
        threads_(call.team_.threads),
        allowance_(real(call.budget_->limit())) {}

  [[nodiscard]] const Options& options() const { return *options_; }
  [[nodiscard]] const std::shared_ptr<Budget>& budget() const { return call_->budget_; }
  [[nodiscard]] size_t threads() const { return threads_; }

  /// Whether `bytes` can be spent on copies that only save time. They may take half the allowance.
  [[nodiscard]] bool affords(double bytes) const { return bytes <= allowance_ / 2; }

  /// Refuses, before any work, a plan that needs more than the limit.
  void require(double bytes) const;

  /// A copy with only as many threads as can have `bytes` of scratch each.
  [[nodiscard]] Context with_scratch(double bytes) const;

  /// A copy with one thread.
  [[nodiscard]] Context serial() const {
    Context alone = *this;
    alone.threads_ = 1;
    return alone;
  }

  /// A copy with other options, which must outlive it. Threads, memory and progress stay the
  /// call's.
  [[nodiscard]] Context with(const Options& options) const {
    Context other = *this;
    other.options_ = &options;
    return other;
  }

  /// The context for each of `tasks` tasks that plan their own memory and may run at once.
  [[nodiscard]] Context split(size_t tasks) const;

  /// The context for a step that is `fraction` of this computation.
  [[nodiscard]] Context step(double fraction) const;

  /// Reports that a further `fraction` of this computation is done.
  void advance(double fraction) const;

  /// Throws if the call was stopped. Loops do this between tasks; a long task must too.
  void checkpoint() const { call_->checkpoint(); }

  /// Runs task(index, slot) for each index; `slot` selects a thread's Scratch.
  template <class Function>
  void for_each(size_t count, const Function& task) const {
    run_loop(call_->team_, count, threads_, std::cref(task));
  }

  /// How many partial results of `bytes` each `in_order` should hold at a time.
  [[nodiscard]] size_t lanes(size_t count, double bytes) const;

  /// Runs task(index, lane, slot) in parallel and then merge(index, lane) by ascending index, so
  /// that a sum does not depend on the thread count. A lane is the place of one partial result.
  template <class Function, class Merge>
  void in_order(size_t count, size_t lanes, const Function& task, const Merge& merge) const {
    for (size_t first = 0; first < count; first += lanes) {
      const size_t wave = std::min(lanes, count - first);
      if (first > 0) checkpoint();
      for_each(wave, [&](size_t lane, size_t slot) { task(first + lane, lane, slot); });
      for (size_t lane = 0; lane < wave; ++lane) merge(first + lane, lane);
    }
  }

  /// `in_order` for partial results of `size` numbers: fill(index, T*, slot), merge(index, T*).
  template <class T, class Fill, class Merge>
  void reduce(size_t count, size_t size, const Fill& fill, const Merge& merge) const {
    const size_t stride = round_up(size, 64 / sizeof(T));  // no two lanes share a cache line
    const size_t width = lanes(count, real(stride * sizeof(T)));
    alignas(64) std::array<T, 8192 / sizeof(T)> local;  // spares small inputs an allocation
    Buffer<T> allocated =
        width * stride <= local.size() ? Buffer<T>() : Buffer<T>(budget(), width * stride);
    T* partials = allocated.size() > 0 ? allocated.data() : local.data();
    in_order(
        count, width,
        [&](size_t index, size_t lane, size_t slot) {
          fill(index, &partials[lane * stride], slot);
        },
        [&](size_t index, size_t lane) { merge(index, &partials[lane * stride]); });
  }

 private:
  Call* call_;
  const Options* options_;
  size_t threads_;
  double allowance_;
  double progress_share_ = 1;
};

/// A buffer for each slot of a loop, allocated when first used.
template <class T>
class Scratch {
 public:
  Scratch(const Context& context, size_t size)
      : budget_(context.budget()), size_(size), buffers_(size > 0 ? context.threads() : 0) {}

  T* operator[](size_t slot) {
    if (size_ == 0) return nullptr;
    if (buffers_[slot].size() == 0) buffers_[slot] = Buffer<T>(budget_, size_);
    return buffers_[slot].data();
  }

 private:
  const std::shared_ptr<Budget>& budget_;
  size_t size_;
  std::vector<Buffer<T>> buffers_;
};

}  // namespace similis
