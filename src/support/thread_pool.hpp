// One pool of threads for the process. It serves several callers at once, lets loops nest, and
// starts afresh in a forked child.
#pragma once

#include <cstddef>
#include <functional>

namespace similis {

/// The loops of one call. However they nest, at most `threads` threads work on them.
struct Team {
  std::size_t threads = 1;
  std::size_t helpers = 0;  ///< guarded by the pool
  /// Runs before each task and now and then in a waiting thread; it throws to stop the loop.
  std::function<void()> checkpoint;
};

/// `slot` is below the loop's `width`, and no two tasks that run at once share it.
using Task = std::function<void(std::size_t index, std::size_t slot)>;

/// Runs tasks 0 to count − 1 on at most `width` threads, the caller's among them.
/// After an exception no further task starts, and it is rethrown here.
void run_loop(Team& team, std::size_t count, std::size_t width, const Task& task);

std::size_t default_thread_count();

}  // namespace similis
