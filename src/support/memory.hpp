// The memory budget of a call, and the buffers that are charged to it.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "support/sizes.hpp"

namespace similis {

/// Holds memory that can be given up, because its content can be computed again.
class Reclaimable {
 public:
  virtual ~Reclaimable() = default;
  /// Frees something that nobody is using; false if there is nothing of the kind.
  virtual bool drop_one() = 0;
};

class Budget {
 public:
  /// A limit of 0 takes the default.
  explicit Budget(size_t limit);

  [[nodiscard]] size_t limit() const { return limit_; }

  /// Drops caches, oldest first, until `bytes` more fit; throws MemoryLimitError if they never do.
  void charge(size_t bytes);
  void refund(size_t bytes) { used_ -= bytes; }

  void may_reclaim(std::weak_ptr<Reclaimable> holder);

  /// Throws MemoryLimitError.
  [[noreturn]] void refuse_plan(double bytes) const;
  [[nodiscard]] std::string refusal(double bytes, std::string_view what) const;

 private:
  bool reclaim();

  size_t limit_;
  std::atomic<size_t> used_ = 0;
  std::mutex mutex_;
  std::vector<std::weak_ptr<Reclaimable>> holders_;
};

/// Uninitialised bytes, aligned to a cache line. It may outlive its call, inside a cache.
class Allocation {
 public:
  Allocation() = default;
  Allocation(const std::shared_ptr<Budget>& budget, size_t bytes);

  [[nodiscard]] void* data() const { return aligned_; }

 private:
  struct Release {
    std::shared_ptr<Budget> budget;
    size_t bytes;
    void operator()(void* memory) const;
  };
  std::unique_ptr<void, Release> memory_;
  void* aligned_ = nullptr;
};

template <class T>
class Buffer {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  Buffer() = default;
  Buffer(const std::shared_ptr<Budget>& budget, size_t size)
      : allocation_(budget, size * sizeof(T)), size_(size) {}
  Buffer(const std::shared_ptr<Budget>& budget, size_t size, T value) : Buffer(budget, size) {
    std::fill_n(data(), size, value);
  }

  [[nodiscard]] Buffer copy(const std::shared_ptr<Budget>& budget) const {
    Buffer other(budget, size_);
    std::copy_n(data(), size_, other.data());
    return other;
  }

  [[nodiscard]] size_t size() const { return size_; }
  [[nodiscard]] T* data() { return static_cast<T*>(allocation_.data()); }
  [[nodiscard]] const T* data() const { return static_cast<const T*>(allocation_.data()); }
  T& operator[](size_t index) { return data()[index]; }
  const T& operator[](size_t index) const { return data()[index]; }
  [[nodiscard]] T* begin() { return data(); }
  [[nodiscard]] T* end() { return data() + size_; }
  [[nodiscard]] const T* begin() const { return data(); }
  [[nodiscard]] const T* end() const { return data() + size_; }

 private:
  Allocation allocation_;
  size_t size_ = 0;
};

}  // namespace similis
