// The reductions of one input, keyed by their type and parameters.
//
// A reduction is any struct with `operator==` and a `compute` member, so a new one edits no shared
// file. Nothing is computed under the lock: two threads may both compute a value, and the first to
// finish supplies it, but none ever waits for another, so none can deadlock or miss a Ctrl-C.
#pragma once

#include <memory>
#include <mutex>
#include <typeinfo>
#include <vector>

#include "support/context.hpp"

namespace similis {

class Cache final : public Reclaimable, public std::enable_shared_from_this<Cache> {
 public:
  Cache() { entries_.reserve(8); }

  /// The value stays in memory for as long as the result is held.
  template <class Reduction, class... Arguments>
  auto get(const Reduction& key, const Context& context, const Arguments&... arguments) {
    using Value = decltype(key.compute(arguments..., context));
    using Typed = TypedEntry<Reduction, Value>;
    std::unique_lock lock(mutex_);
    std::shared_ptr<const Entry> entry = find<Typed>(key);
    if (!entry) {
      lock.unlock();
      const auto computed = std::make_shared<Typed>(key, key.compute(arguments..., context));
      context.budget()->may_reclaim(weak_from_this());
      lock.lock();
      entry = find<Typed>(key);
      if (!entry) entry = entries_.emplace_back(computed);
    }
    const Value* value = &static_cast<const Typed&>(*entry).value;
    return std::shared_ptr<const Value>(entry, value);
  }

  bool drop_one() override {
    std::shared_ptr<const Entry> dropped;  // dies after the lock is released
    const std::lock_guard lock(mutex_);
    const auto idle = std::find_if(entries_.begin(), entries_.end(),
                                   [](const auto& entry) { return entry.use_count() == 1; });
    if (idle == entries_.end()) return false;
    dropped = std::move(*idle);
    entries_.erase(idle);
    return true;
  }

 private:
  struct Entry {
    virtual ~Entry() = default;
  };

  template <class Reduction, class Value>
  struct TypedEntry final : Entry {
    TypedEntry(Reduction key, Value&& value) : key(std::move(key)), value(std::move(value)) {}
    Reduction key;
    Value value;
  };

  /// A hit moves to the back, so the front is what was used longest ago.
  template <class Typed, class Reduction>
  std::shared_ptr<const Entry> find(const Reduction& key) {
    const auto hit = std::find_if(entries_.rbegin(), entries_.rend(), [&](const auto& pointer) {
      const Entry& entry = *pointer;
      return typeid(entry) == typeid(Typed) && static_cast<const Typed&>(entry).key == key;
    });
    if (hit == entries_.rend()) return nullptr;
    std::rotate(hit.base() - 1, hit.base(), entries_.end());
    return entries_.back();
  }

  std::mutex mutex_;
  std::vector<std::shared_ptr<const Entry>> entries_;
};

}  // namespace similis
