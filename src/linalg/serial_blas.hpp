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

/// Surrounds one BLAS routine. While any SerialBlas lives, it extends the hold to a library that
/// keeps a limit for each thread, as MKL and an OpenBLAS built on OpenMP do.
class SerialRoutine {
 public:
  SerialRoutine();
  ~SerialRoutine();
  SerialRoutine(const SerialRoutine&) = delete;
  SerialRoutine& operator=(const SerialRoutine&) = delete;

 private:
  bool holding_;
  int previous_;
};

}  // namespace similis
