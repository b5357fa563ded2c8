#include "linalg/tridiagonal.hpp"

#include <algorithm>
#include <cmath>

#include "linalg/bidiagonal.hpp"
#include "linalg/householder.hpp"
#include "linalg/lapack.hpp"

namespace similis {

Tridiagonal::Tridiagonal(const Matrix& symmetric, const Context& context)
    : weights_(symmetric.rows()), diagonal_(symmetric.rows()), beside_(symmetric.rows()) {
  constexpr size_t kLargestInCache = 1280;
  constexpr size_t kBlock = simd::kPanelRows<double>;
  const size_t n = size();
  double largest = 0;
  for (size_t i = 0; i < n; ++i) largest = std::max(largest, symmetric(i, i));
  if (std::isnormal(largest)) unit_ = std::ldexp(1.0, std::ilogb(largest));
  // An odd number of cache lines to a row spreads a column over the sets of the cache.
  reflections_ = Matrix(round_up(n, kBlock), (divide_up(n, kBlock) | 1U) * kBlock, context);
  for (size_t i = 0; i < n; ++i) {
    add_scaled(symmetric.row(i).first(std::min(n, round_up(i + 1, kBlock))), 1 / unit_,
               reflections_.row(i));
  }
  if (n <= kLargestInCache) {
    reduce_in_cache(context);
  } else {
    tridiagonalise(reflections_, diagonal_, beside_, weights_, context);
  }
}

void Tridiagonal::reduce_in_cache(const Context& context) {
  constexpr double kNegligible = 1e-200;
  const size_t stride = reflections_.columns();
  Matrix vectors(4, stride, context);
  // The last step has yet to take vwᵀ + wvᵀ from the matrix.
  std::span<double> v = vectors.row(0);
  std::span<double> w = vectors.row(1);
  std::span<double> next_v = vectors.row(2);
  std::span<double> next_w = vectors.row(3);
  for (size_t m = size(); m-- > 0;) {
    if (m % 64 == 63) context.checkpoint();
    const std::span<double> row = reflections_.row(m);
    add_scaled(w.first(m + 1), -v[m], row);
    add_scaled(v.first(m + 1), -w[m], row);
    diagonal_[m] = row[m];
    if (m == 0) break;
    const std::span<double> others = row.first(m - 1);
    const Reflection reflection = Reflection::of(row[m - 1], squared_norm(others), kNegligible);
    beside_[m - 1] = reflection.image;
    weights_[m - 1] = reflection.weight;
    for (double& entry : others) entry *= reflection.factor;
    std::ranges::fill(next_v, 0);
    std::ranges::copy(others, next_v.begin());
    next_v[m - 1] = 1;
    v[m] = w[m] = 0;
    simd::loops().tridiagonal_pass(reflections_.begin(), {m, m, stride},
                                   {v.data(), w.data(), w.data(), v.data()}, next_v.data(),
                                   next_w.data());
    std::ranges::fill(next_w.subspan(m), 0);
    for (double& entry : next_w.first(m)) entry *= reflection.weight;
    add_scaled(next_v.first(m), -reflection.weight / 2 * dot(next_w.first(m), next_v), next_w);
    std::swap(v, next_v);
    std::swap(w, next_w);
  }
}

std::vector<double> Tridiagonal::eigenvalues() const {
  std::vector<double> values = tridiagonal_eigenvalues(diagonal_, beside_);
  std::ranges::reverse(values);
  for (double& value : values) value *= unit_;
  return values;
}

double Tridiagonal::bound() const {
  double largest = 0;
  for (size_t i = 0; i < size(); ++i)
    largest = std::max(
        largest, diagonal_[i] + std::abs(beside_[i]) + (i > 0 ? std::abs(beside_[i - 1]) : 0));
  return largest * unit_;
}

/// The roots are the singular values of the Cholesky factor, which is bidiagonal.
double Tridiagonal::sum_of_roots(double shift) const {
  std::vector<double> squares;
  squares.reserve(2 * size() + 2);
  for (size_t i = 0; i < size(); ++i) {
    const double pivot = diagonal_[i] + shift / unit_ - (i > 0 ? squares.back() : 0);
    if (!(pivot > 0)) return kNaN;
    squares.push_back(pivot);
    squares.push_back(beside_[i] * beside_[i] / pivot);
  }
  return bidiagonal_nuclear_norm(std::move(squares)) * std::sqrt(unit_);
}

/// T − λ is factorised from both ends. Where the two meet with the least pivot, the eigenvector has
/// a large entry, and the factors give the others from there (Parlett and Dhillon, 1997).
void Tridiagonal::find_vector(double value, std::span<double> vector,
                              std::span<double> scratch) const {
  constexpr double kLeastPivot = 1e-30;
  const auto ratio = [](double entry, double pivot) {
    return entry / (std::abs(pivot) < kLeastPivot ? kLeastPivot : pivot);
  };
  const size_t n = size();
  // Entry i is −down[i] times entry i + 1 above the twist, and the reverse by up[i] below it.
  const std::span<double> down = scratch.first(n);
  const std::span<double> up = scratch.last(n);
  double from_top = 0;
  double from_bottom = 0;
  for (size_t i = 0; i + 1 < n; ++i) {
    const size_t j = n - 2 - i;
    down[i] = ratio(beside_[i], diagonal_[i] - value - from_top);
    up[j] = ratio(beside_[j], diagonal_[j + 1] - value - from_bottom);
    from_top = down[i] * beside_[i];
    from_bottom = up[j] * beside_[j];
  }
  size_t twist = 0;
  double least = kInfinity;
  for (size_t i = 0; i < n; ++i) {
    const double above = i > 0 ? down[i - 1] * beside_[i - 1] : 0;
    const double below = i + 1 < n ? up[i] * beside_[i] : 0;
    const double pivot = std::abs(diagonal_[i] - value - above - below);
    if (pivot >= least) continue;
    least = pivot;
    twist = i;
  }
  vector[twist] = 1;
  for (size_t i = twist; i-- > 0;) vector[i] = -down[i] * vector[i + 1];
  for (size_t i = twist; i + 1 < n; ++i) vector[i + 1] = -up[i] * vector[i];
  // Entries that would be subnormal in float32 slow down every product.
  const double factor = 1 / std::sqrt(squared_norm(vector));
  for (double& entry : vector) entry = std::abs(entry * factor) < 1e-15 ? 0 : entry * factor;
}

Matrix Tridiagonal::rough_eigenvectors(std::span<const double> values,
                                       const Context& context) const {
  Matrix vectors = Matrix::unfilled(values.size(), size(), context);
  std::vector<double> scratch(2 * size());
  for (size_t k = 0; k < values.size(); ++k) {
    if (k % 256 == 255) context.checkpoint();
    find_vector(values[k] / unit_, vectors.row(k), scratch);
  }
  reflect_in_single(reflections_, weights_, vectors, context);
  return vectors;
}

void Tridiagonal::reflect(size_t step, std::span<double> vector) const {
  const std::span<const double> others = reflections_.row(step + 1).first(step);
  const double along = weights_[step] * (dot(others, vector) + vector[step]);
  add_scaled(others, -along, vector);
  vector[step] -= along;
}

void Tridiagonal::enter(std::span<double> vector) const {
  for (size_t step = size() - 1; step-- > 0;) reflect(step, vector);
}

void Tridiagonal::leave(std::span<double> vector) const {
  for (size_t step = 0; step + 1 < size(); ++step) reflect(step, vector);
}

void Tridiagonal::multiply(std::span<const double> in, std::span<double> out) const {
  const size_t n = size();
  const double unit = unit_;
  for (size_t i = 0; i < n; ++i) out[i] = unit * diagonal_[i] * in[i];
  for (size_t i = 0; i + 1 < n; ++i) out[i] += unit * beside_[i] * in[i + 1];
  for (size_t i = 0; i + 1 < n; ++i) out[i + 1] += unit * beside_[i] * in[i];
}

}  // namespace similis
