#include "linalg/serial_blas.hpp"

#include <atomic>
#include <mutex>

#include "linalg/blas_table.hpp"
#include "support/platform.hpp"

namespace similis {
namespace {

constexpr double kSmallProduct = 1e5;

struct Hold {
  std::mutex mutex;
  std::atomic<int> guards = 0;
  std::function<void()> restore;
};

Hold& process_hold() {
  // A forked child has none of the threads that held the mutex or a guard.
  static Hold* current = [] {
    platform::after_fork([] { current = new Hold; });
    return new Hold;
  }();
  return *current;
}

}  // namespace

SerialBlas::SerialBlas(double multiplications) : holding_(multiplications > kSmallProduct) {
  if (!holding_) return;
  Hold& hold = process_hold();
  const std::lock_guard lock(hold.mutex);
  if (hold.guards == 0) hold.restore = blas_table().hold_at_one_thread();
  ++hold.guards;
}

SerialBlas::~SerialBlas() {
  if (!holding_) return;
  Hold& hold = process_hold();
  const std::lock_guard lock(hold.mutex);
  if (--hold.guards == 0) hold.restore();
}

SerialRoutine::SerialRoutine()
    : holding_(blas_table().swap_own_limit && process_hold().guards > 0),
      previous_(holding_ ? blas_table().swap_own_limit(1) : 0) {}

SerialRoutine::~SerialRoutine() {
  if (holding_) blas_table().swap_own_limit(previous_);
}

}  // namespace similis
