#include "support/memory.hpp"

#include <similis/options.hpp>

#include "support/platform.hpp"
#include "support/resources.hpp"
#include "support/text.hpp"

namespace similis {
namespace {

constexpr size_t kCacheLine = 64;
constexpr size_t kLeastCounted = 8192;
constexpr size_t kHugePage = size_t{2} << 20;

}  // namespace

size_t default_memory_limit() {
  constexpr double kLeast = 32e6;
  return static_cast<size_t>(std::max(available_memory() / 2, kLeast));
}

Budget::Budget(size_t limit) : limit_(limit > 0 ? limit : default_memory_limit()) {}

void Budget::charge(size_t bytes) {
  size_t used = used_;
  while (true) {
    if (bytes <= limit_ - used) {
      if (used_.compare_exchange_weak(used, used + bytes)) return;
    } else if (bytes <= limit_ && reclaim()) {
      used = used_;
    } else {
      refuse_plan(real(used) + real(bytes));
    }
  }
}

void Budget::may_reclaim(std::weak_ptr<Reclaimable> holder) {
  if (used_ == 0) return;  // then it holds nothing that was counted
  const std::lock_guard lock(mutex_);
  if (holders_.size() == holders_.capacity()) {
    std::erase_if(holders_, [](const auto& other) { return other.expired(); });
    holders_.reserve(2 * holders_.size() + 16);
  }
  holders_.push_back(std::move(holder));
}

bool Budget::reclaim() {
  const std::lock_guard lock(mutex_);
  return std::any_of(holders_.begin(), holders_.end(), [](const auto& weak) {
    const auto holder = weak.lock();
    return holder && holder->drop_one();
  });
}

std::string Budget::refusal(double bytes, std::string_view what) const {
  return concat(what, " needs at least ", spell_bytes(bytes),
                " beyond its inputs, but the memory limit is ", spell_bytes(real(limit_)),
                "; raise the limit, or compare fewer inputs or rows at a time");
}

void Budget::refuse_plan(double bytes) const { throw MemoryLimitError(refusal(bytes, "this")); }

Allocation::Allocation(const std::shared_ptr<Budget>& budget, size_t bytes) {
  const bool large = bytes >= 2 * kHugePage;
  const size_t alignment = large ? kHugePage : kCacheLine;
  size_t space = bytes + alignment;
  // Counting a small buffer would cost more than allocating it.
  const bool counted = bytes >= kLeastCounted;
  if (counted) budget->charge(bytes);
  memory_ = {::operator new(space), Release{counted ? budget : nullptr, bytes}};
  aligned_ = memory_.get();
  std::align(alignment, bytes, aligned_, space);
  // First touches of small pages cost about as much as the arithmetic that fills them.
  if (large) platform::prefer_huge_pages(aligned_, bytes / kHugePage * kHugePage);
}

void Allocation::Release::operator()(void* memory) const {
  ::operator delete(memory);
  if (budget) budget->refund(bytes);
}

}  // namespace similis
