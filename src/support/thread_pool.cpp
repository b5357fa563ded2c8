#include "support/thread_pool.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdlib>
#include <exception>
#include <mutex>
#include <utility>
#include <vector>

#include "support/platform.hpp"
#include "support/resources.hpp"

namespace similis {
namespace {

using std::size_t;

thread_local size_t loop_depth = 0;

struct Loop {
  Team& team;
  const Task& task;
  size_t count;
  size_t width;
  size_t depth;
  std::atomic<size_t> next = 0;
  // The pool's mutex guards the rest.
  size_t slots = 1;
  size_t guests = 0;
  std::exception_ptr error = nullptr;

  [[nodiscard]] bool has_room() const { return slots < width && next < count; }
};

class Pool {
 public:
  void run(Loop& loop) {
    Lock lock(mutex_);
    for (; workers_ + 1 < loop.team.threads; ++workers_)
      platform::start_thread([this] { serve(); });
    loops_.push_back(&loop);
    changed_.notify_all();
    drain(loop, 0, lock);
    while (loop.guests > 0) {
      // Joining only deeper loops bounds the stack, and keeps this wait short.
      if (Loop* inner = find([&](const Loop& other) {
            return &other.team == &loop.team && other.depth > loop.depth;
          })) {
        visit(*inner, lock);
      } else if (changed_.wait_for(lock, std::chrono::milliseconds(50)) ==
                 std::cv_status::timeout) {
        attempt(loop, lock, loop.team.checkpoint);
      }
    }
    std::erase(loops_, &loop);
    if (loop.error) std::rethrow_exception(loop.error);
  }

 private:
  using Lock = std::unique_lock<std::mutex>;

  [[noreturn]] void serve() {
    Lock lock(mutex_);
    while (true) {
      Loop* loop = find([](const Loop& l) { return l.team.helpers + 1 < l.team.threads; });
      if (loop == nullptr) {
        changed_.wait(lock);
        continue;
      }
      ++loop->team.helpers;
      visit(*loop, lock);
      --loop->team.helpers;
    }
  }

  template <class Predicate>
  Loop* find(const Predicate& eligible) {
    const auto found = std::find_if(loops_.begin(), loops_.end(), [&](const Loop* loop) {
      return loop->has_room() && eligible(*loop);
    });
    return found == loops_.end() ? nullptr : *found;
  }

  void visit(Loop& loop, Lock& lock) {
    ++loop.guests;
    drain(loop, loop.slots++, lock);
    if (--loop.guests == 0) changed_.notify_all();
  }

  static void drain(Loop& loop, size_t slot, Lock& lock) {
    const size_t outer_depth = std::exchange(loop_depth, loop.depth);
    attempt(loop, lock, [&] {
      for (size_t index = loop.next++; index < loop.count; index = loop.next++) {
        loop.team.checkpoint();
        loop.task(index, slot);
      }
    });
    loop_depth = outer_depth;
  }

  /// Runs `action` unlocked; an exception ends the loop.
  template <class Action>
  static void attempt(Loop& loop, Lock& lock, const Action& action) {
    std::exception_ptr error;
    lock.unlock();
    try {
      action();
    } catch (...) {
      error = std::current_exception();
      loop.next = loop.count;
    }
    lock.lock();
    if (!loop.error) loop.error = std::move(error);
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<Loop*> loops_;
  size_t workers_ = 0;
};

// Never destroyed: its workers outlive main, and in a forked child they do not exist to be joined.
Pool& pool() {
  static Pool* current = [] {
    platform::after_fork([] { current = new Pool; });
    return new Pool;
  }();
  return *current;
}

}  // namespace

void run_loop(Team& team, size_t count, size_t width, const Task& task) {
  if (count > 1 && width > 1) {
    Loop loop{team, task, count, width, loop_depth + 1};
    pool().run(loop);
    return;
  }
  for (size_t index = 0; index < count; ++index) {
    if (index > 0) team.checkpoint();
    task(index, 0);
  }
}

size_t default_thread_count() {
  for (const char* variable : {"SIMILIS_NUM_THREADS", "OMP_NUM_THREADS"}) {
    const char* value = std::getenv(variable);
    const long count = value == nullptr ? 0 : std::strtol(value, nullptr, 10);
    if (count > 0) return static_cast<size_t>(count);
  }
  return usable_cores();
}

}  // namespace similis
