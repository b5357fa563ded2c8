// Keeping BLAS off the cores that the pool is using.
#pragma once

namespace similis {

/// Holds BLAS at one thread while it lives. That setting belongs to the whole process, so guards
/// are counted and the last one restores it.
class SerialBlas {
 public:
  /// `multiplications` bounds the largest product to come; BLAS runs a small one serially anyway.
  explicit SerialBlas(double multiplications);
  ~SerialBlas();
  SerialBlas(const SerialBlas&) = delete;
  SerialBlas& operator=(const SerialBlas&) = delete;

 private:
  bool holding_;
};

}  // namespace similis
