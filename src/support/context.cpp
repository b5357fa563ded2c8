#include "support/context.hpp"

#include <cmath>

namespace similis {
namespace {

constexpr size_t kMostThreads = 1024;
constexpr size_t kLeastBytesPerThread = 8'000'000;  // room for a few tiles and their packed rows
constexpr double kOperationsWorthAThread = 1e6;
constexpr auto kReportInterval = std::chrono::milliseconds(50);

size_t team_size(const Options& options, const Budget& budget, double operations) {
  if (operations < kOperationsWorthAThread) return 1;
  const size_t wanted = options.threads > 0 ? options.threads : default_thread_count();
  return std::clamp<size_t>(budget.limit() / kLeastBytesPerThread, 1,
                            std::min(wanted, kMostThreads));
}

}  // namespace

Call::Call(const Options& options, double operations)
    : options_(options),
      budget_(std::make_shared<Budget>(options.memory_limit)),
      team_{team_size(options, *budget_, operations), 0, [this] { checkpoint(); }},
      brief_(operations < kOperationsWorthAThread),
      last_report_(brief_ ? Clock::time_point() : Clock::now()) {}

void Call::finish() const {
  if (options_.progress) options_.progress(1);
}

void Call::checkpoint() {
  if (stopped_) std::rethrow_exception(stop_cause_);
  if (brief_ || !options_.progress || std::this_thread::get_id() != owner_) return;
  if (Clock::now() - last_report_ < kReportInterval) return;
  try {
    options_.progress(std::min(done_.load(), 0.99));
  } catch (...) {
    stop_cause_ = std::current_exception();
    stopped_ = true;
    throw;
  }
  last_report_ = Clock::now();
}

void Context::require(double bytes) const {
  if (bytes > real(budget()->limit())) budget()->refuse_plan(bytes);
}

Context Context::with_scratch(double bytes) const {
  require(bytes);
  Context narrower = *this;
  narrower.threads_ =
      static_cast<size_t>(std::clamp(allowance_ / 4 / (bytes + 1), 1.0, real(threads_)));
  return narrower;
}

Context Context::split(size_t tasks) const {
  tasks = std::max<size_t>(tasks, 1);
  Context part = step(1 / real(tasks));
  part.allowance_ /= real(std::min(tasks, threads_));
  return part;
}

Context Context::step(double fraction) const {
  Context part = *this;
  part.progress_share_ *= fraction;
  return part;
}

void Context::advance(double fraction) const {
  double done = call_->done_;
  while (!call_->done_.compare_exchange_weak(done, done + fraction * progress_share_)) {
  }
}

size_t Context::lanes(size_t count, double bytes) const {
  // Threads wait for each other after a wave, so waves are long unless their partials are large.
  constexpr double kBytesPerThread = 4e6;
  const double each = threads_ == 1 ? 1 : std::clamp(kBytesPerThread / (bytes + 1), 1.0, 128.0);
  const double lanes = std::min(real(threads_) * std::floor(each), allowance_ / 8 / (bytes + 1));
  return std::max<size_t>(1, std::min(count, static_cast<size_t>(lanes)));
}

}  // namespace similis
