// The widest vector of the instruction set being compiled for, and elementary functions on it.
// Everything in this folder has internal linkage: simd/loops.hpp says why.
#pragma once

#include <cstdint>

#if defined(__AVX2__)
#include <immintrin.h>
#elif defined(SIMILIS_NEON)
#include <arm_neon.h>
#endif

#include "simd/loops.hpp"

namespace similis::simd {
namespace {

#if defined(__AVX512F__)
inline constexpr size_t kVectorBytes = 64;
#elif defined(__AVX2__)
inline constexpr size_t kVectorBytes = 32;
#else
inline constexpr size_t kVectorBytes = 16;
#endif

#if defined(__AVX512F__) || defined(SIMILIS_NEON)
inline constexpr size_t kVectorRegisters = 32;
#else
inline constexpr size_t kVectorRegisters = 16;
#endif

template <class T>
struct Format;

template <>
struct Format<float> {
  using Vector [[gnu::vector_size(kVectorBytes)]] = float;
  using Bits [[gnu::vector_size(kVectorBytes)]] = std::uint32_t;
  static constexpr int kMantissaBits = 23;
  static constexpr float kRounder = 0x1.8p23F + 127;  // adding it leaves the biased exponent
  static constexpr float kLeastExponent = -87;
  static constexpr float kLn2High = 0x1.62e4p-1F;
  static constexpr float kLn2Low = 0x1.7f7d1cp-20F;
  static constexpr int kTaylorDegree = 7;
};

template <>
struct Format<double> {
  using Vector [[gnu::vector_size(kVectorBytes)]] = double;
  using Bits [[gnu::vector_size(kVectorBytes)]] = std::uint64_t;
  static constexpr int kMantissaBits = 52;
  static constexpr double kRounder = 0x1.8p52 + 1023;
  static constexpr double kLeastExponent = -708;
  static constexpr double kLn2High = 0x1.62e42feep-1;
  static constexpr double kLn2Low = 0x1.a39ef35793c76p-33;
  static constexpr int kTaylorDegree = 13;
};

template <class T>
using Vector = typename Format<T>::Vector;

template <class T>
inline constexpr size_t kLanes = kVectorBytes / sizeof(T);

constexpr size_t lesser(size_t a, size_t b) { return a < b ? a : b; }

template <class T>
Vector<T> load(const T* source) {
  Vector<T> vector;
  __builtin_memcpy(&vector, source, sizeof vector);
  return vector;
}

template <class T>
void store(T* target, Vector<T> vector) {
  __builtin_memcpy(target, &vector, sizeof vector);
}

/// The first lanes of a vector of doubles. Memory beyond them is not touched, and reads as 0.
class FirstLanes {
 public:
  explicit FirstLanes(size_t count) : count_(count) {}

#if defined(__AVX512F__)
  Vector<double> load(const double* source) const { return _mm512_maskz_loadu_pd(mask(), source); }
  Vector<double> load(const float* source) const {
    return _mm512_maskz_cvtps_pd(mask(), _mm256_maskz_loadu_ps(mask(), source));
  }
  void store(double* target, Vector<double> x) const { _mm512_mask_storeu_pd(target, mask(), x); }

 private:
  [[nodiscard]] __mmask8 mask() const { return static_cast<__mmask8>((1U << count_) - 1); }
#else
  template <class T>
  Vector<double> load(const T* source) const {
    Vector<double> x{};
    for (size_t lane = 0; lane + 1 < kLanes<double>; ++lane)
      x[lane] = lane < count_ ? double{source[lane]} : 0;
    return x;
  }
  void store(double* target, Vector<double> x) const {
    for (size_t lane = 0; lane + 1 < kLanes<double>; ++lane) {
      if (lane < count_) target[lane] = x[lane];
    }
  }

 private:
#endif
  size_t count_;
};

struct AllLanes {
  static Vector<double> load(const double* source) { return simd::load(source); }
  static Vector<double> load(const float* source) {
#if defined(SIMILIS_NEON)
    return vcvt_f64_f32(vld1_f32(source));
#else
    double wide[kLanes<double>];
    for (size_t lane = 0; lane < kLanes<double>; ++lane) wide[lane] = source[lane];
    return simd::load(wide);
#endif
  }
  static void store(double* target, Vector<double> x) { simd::store(target, x); }
};

/// Calls visit(index, lanes) for each vector of `size` doubles. A compiler's own remainder loops
/// cost more than the whole of a short row.
template <class Visit>
void for_each_vector(size_t size, Visit visit) {
  size_t j = 0;
  for (; j + kLanes<double> <= size; j += kLanes<double>) visit(j, AllLanes{});
  if (j < size) visit(j, FirstLanes(size - j));
}

template <class T>
Vector<T> broadcast(T value) {
  return value - Vector<T>{};
}

/// kCount neighbouring numbers, each of which is to multiply whole vectors.
template <class T, size_t kCount>
class Factors {
 public:
#if defined(SIMILIS_NEON) && defined(__clang__)
  // NEON multiplies by one lane of a register, so a few loads serve all. GCC spills sums over this.
  explicit Factors(const T* source) {
    for (size_t v = 0; v < kCount / kLanes<T>; ++v) vectors_[v] = load(source + v * kLanes<T>);
  }
  Vector<T> operator[](size_t i) const {
    return broadcast<T>(vectors_[i / kLanes<T>][i % kLanes<T>]);
  }

 private:
  Vector<T> vectors_[kCount / kLanes<T>];
#else
  // Each is broadcast as it is loaded.
  explicit Factors(const T* source) : source_(source) {}
  Vector<T> operator[](size_t i) const { return broadcast(source_[i]); }

 private:
  const T* source_;
#endif
};

/// 0, 1, 2, …
template <class T>
Vector<T> lane_numbers() {
  Vector<T> numbers{};
  for (size_t lane = 0; lane < kLanes<T>; ++lane) numbers[lane] = static_cast<T>(lane);
  return numbers;
}

/// A bit for each lane in which a ≥ b.
template <class T>
unsigned lanes_reaching(Vector<T> a, Vector<T> b) {
#if defined(__AVX512F__)
  if constexpr (sizeof(T) == 4) {
    return _mm512_cmp_ps_mask(a, b, _CMP_GE_OQ);
  } else {
    return _mm512_cmp_pd_mask(a, b, _CMP_GE_OQ);
  }
#elif defined(__AVX2__)
  if constexpr (sizeof(T) == 4) {
    return static_cast<unsigned>(_mm256_movemask_ps(_mm256_cmp_ps(a, b, _CMP_GE_OQ)));
  } else {
    return static_cast<unsigned>(_mm256_movemask_pd(_mm256_cmp_pd(a, b, _CMP_GE_OQ)));
  }
#elif defined(SIMILIS_NEON)
  if constexpr (sizeof(T) == 4) {
    return vaddvq_u32(vcgeq_f32(a, b) & uint32x4_t{1, 2, 4, 8});
  } else {
    return static_cast<unsigned>(vaddvq_u64(vcgeq_f64(a, b) & uint64x2_t{1, 2}));
  }
#else
  unsigned bits = 0;
  for (size_t lane = 0; lane < kLanes<T>; ++lane) bits |= (a[lane] >= b[lane] ? 1U : 0U) << lane;
  return bits;
#endif
}

/// Adds halves, in float64.
template <size_t kCount, class T>
double sum_halves(const T (&lanes)[kCount]) {
  double sums[kCount / 2];
  for (size_t i = 0; i < kCount / 2; ++i)
    sums[i] = double{lanes[i]} + double{lanes[i + kCount / 2]};
  if constexpr (kCount == 2) {
    return sums[0];
  } else {
    return sum_halves(sums);
  }
}

template <class T>
double sum_lanes(Vector<T> vector) {
  T lanes[kLanes<T>];
  store(lanes, vector);
  return sum_halves(lanes);
}

inline float root_of(float value) { return __builtin_sqrtf(value); }
inline double root_of(double value) { return __builtin_sqrt(value); }

template <class T>
Vector<T> square_root(Vector<T> vector) {
#if defined(SIMILIS_NEON)
  if constexpr (sizeof(T) == 4) {
    return vsqrtq_f32(vector);
  } else {
    return vsqrtq_f64(vector);
  }
#else
  Vector<T> roots{};
  for (size_t lane = 0; lane < kLanes<T>; ++lane) roots[lane] = root_of(vector[lane]);
  return roots;
#endif
}

/// 1/k! + r/(k+1)! + r²/(k+2)! + …
template <class T, int k, std::int64_t kFactorial>
Vector<T> exponential_tail(Vector<T> r) {
  constexpr auto kCoefficient = static_cast<T>(1.0 / kFactorial);
  if constexpr (k == Format<T>::kTaylorDegree) {
    return broadcast(kCoefficient);
  } else {
    return exponential_tail<T, k + 1, kFactorial*(k + 1)>(r) * r + kCoefficient;
  }
}

/// exp x or exp x − 1, for x ≤ 0, to about two units in the last place. Subnormals become 0.
template <class T, bool kMinusOne>
Vector<T> exponential(Vector<T> x) {
  using F = Format<T>;
  const auto underflows = x < F::kLeastExponent;
  x = underflows ? Vector<T>{} : x;
  // x = n ln 2 + r, so exp x = 2ⁿ (1 + q) with q = exp r − 1.
  const Vector<T> shifted = x * static_cast<T>(1.4426950408889634) + F::kRounder;
  const Vector<T> n = shifted - F::kRounder;
  const Vector<T> r = (x - n * F::kLn2High) - n * F::kLn2Low;
  const Vector<T> q = r + r * r * exponential_tail<T, 2, 2>(r);
  const auto exponent = __builtin_bit_cast(typename F::Bits, shifted) << F::kMantissaBits;
  const Vector<T> power = underflows ? Vector<T>{} : __builtin_bit_cast(Vector<T>, exponent);
  return power * q + (kMinusOne ? power - 1 : power);
}

}  // namespace
}  // namespace similis::simd
