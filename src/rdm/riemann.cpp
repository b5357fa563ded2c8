#include "rdm/riemann.hpp"

#include <cmath>
#include <numbers>
#include <utility>

#include "linalg/lapack.hpp"
#include "rdm/condensed.hpp"
#include "simd/dispatch.hpp"

namespace similis::rdm {
namespace {

Matrix second_moments(std::span<const double> entries, const Context& context) {
  Matrix moments = contrasts(to_square(entries, context), context);
  for (double& value : moments) value /= -2;
  return moments;
}

bool is_positive_definite(const std::vector<double>& ascending) {
  return ascending.front() > real(ascending.size()) * kEpsilon * ascending.back();
}

/// The least value on [low, high], by golden sections.
template <class Function>
double minimise(const Function& function, double low, double high) {
  constexpr double kShare = std::numbers::phi - 1;
  double inner = low + kShare * (high - low);
  double least = function(inner);
  // `low` is always the end farther from `inner`, on whichever side that is.
  while (std::abs(high - low) > 1e-9) {
    const double trial = low + kShare * (inner - low);
    const double value = function(trial);
    if (value < least) {
      high = std::exchange(inner, trial);
      least = value;
    } else {
      low = std::exchange(high, trial);
    }
  }
  return least;
}

}  // namespace

RiemannTarget::RiemannTarget(std::span<const double> data, const Matrix& noise,
                             const Context& context) {
  Matrix vectors = second_moments(data, context);
  const std::vector<double> values = eigenvalues(vectors, true, context);
  if (!is_positive_definite(values)) return;
  whitener_ = Matrix::of(values.size(), values.size(), context,
                         [&](size_t k, size_t j) { return vectors(k, j) / std::sqrt(values[k]); });
  noise_ = whiten(noise, context);
}

Matrix RiemannTarget::whiten(const Matrix& moments, const Context& context) const {
  Matrix white = multiply(multiply(whitener_, moments, context), transposed(whitener_), context);
  const double norm =
      std::sqrt(simd::typed<double>().dot(white.begin(), white.begin(), white.size()));
  for (double& value : white) value = norm > 0 ? value / norm : 0;
  return white;
}

double RiemannTarget::distance(std::span<const double> model, const Context& context) const {
  if (!is_defined()) return kNaN;
  const Matrix signal = whiten(second_moments(model, context), context);
  // The best common factor of the two weights only subtracts the mean logarithm, so one ratio is
  // left.
  const auto at_weights = [&](double alpha, double beta) {
    context.checkpoint();
    Matrix mixture = Matrix::of(signal.rows(), signal.rows(), context, [&](size_t i, size_t j) {
      return alpha * signal(i, j) + beta * noise_(i, j);
    });
    std::vector<double> logs = eigenvalues(mixture, false, context);
    if (!is_positive_definite(logs)) return kInfinity;
    for (double& value : logs) value = std::log(value);
    const double mean = simd::loops().sum(logs.data(), logs.size()) / real(logs.size());
    for (double& value : logs) value -= mean;
    return std::sqrt(simd::typed<double>().dot(logs.data(), logs.data(), logs.size()));
  };
  const auto at_log_ratio = [&](double log_ratio) { return at_weights(1, std::exp(log_ratio)); };
  double best_ratio = 0;
  double best = kInfinity;
  for (int log_ratio = -20; log_ratio <= 20; ++log_ratio) {
    const double value = at_log_ratio(log_ratio);
    if (value < best) best_ratio = log_ratio;
    best = std::min(best, value);
  }
  return std::min({best, minimise(at_log_ratio, best_ratio - 1, best_ratio + 1), at_weights(1, 0),
                   at_weights(0, 1)});
}

}  // namespace similis::rdm
