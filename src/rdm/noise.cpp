// The covariance of the noise between channels, and its inverse.
#include "rdm/noise.hpp"

#include <cmath>
#include <map>

#include "linalg/lapack.hpp"
#include "linalg/serial_blas.hpp"
#include "naming/suggestions.hpp"
#include "rdm/condensed.hpp"
#include "representation/scaled_reader.hpp"
#include "support/text.hpp"

namespace similis::rdm {
namespace {

double square(double value) { return value * value; }

/// The weight of the shrinkage target. It has no effect if the covariance already equals the
/// target.
double shrinkage(double variance, double distance) {
  return distance > 0 ? std::clamp(variance / distance, 0.0, 1.0) : 1;
}

// Each of these takes the residuals E and returns the covariance times the degrees of freedom.

Matrix full_scatter(const Matrix& residuals, double /*dof*/, const Context& context) {
  return multiply(transposed(residuals), residuals, context);
}

Matrix diagonal_scatter(const Matrix& residuals, double /*dof*/, const Context& context) {
  Matrix squares(1, residuals.columns(), context);
  for (size_t i = 0; i < residuals.rows(); ++i) {
    for (size_t j = 0; j < residuals.columns(); ++j) squares(0, j) += square(residuals(i, j));
  }
  return squares;
}

/// Ledoit and Wolf (2004).
Matrix shrunk_to_identity(const Matrix& residuals, double dof, const Context& context) {
  Matrix scatter = full_scatter(residuals, dof, context);
  const size_t p = scatter.rows();
  const auto squared_norm = [](std::span<const double> x) {
    return simd::typed<double>().dot(x.data(), x.data(), x.size());
  };
  const double target = squared_norm(residuals) / real(p);
  double fourth_moments = 0;
  for (size_t i = 0; i < residuals.rows(); ++i)
    fourth_moments += square(squared_norm(residuals.row(i)));
  const double variance = fourth_moments - squared_norm(scatter) / real(residuals.rows());
  for (size_t j = 0; j < p; ++j) scatter(j, j) -= target;
  const double weight = shrinkage(variance, squared_norm(scatter));
  for (double& value : scatter) value *= 1 - weight;
  for (size_t j = 0; j < p; ++j) scatter(j, j) += target;
  return scatter;
}

/// After Schäfer and Strimmer (2005), with rsatoolbox's counts of the degrees of freedom.
Matrix shrunk_to_diagonal(const Matrix& residuals, double dof, const Context& context) {
  Matrix scatter = full_scatter(residuals, dof, context);
  const size_t p = scatter.rows();
  const double rows = real(residuals.rows());
  std::vector<double> precisions(p);
  for (size_t j = 0; j < p; ++j) precisions[j] = scatter(j, j) > 0 ? dof / scatter(j, j) : 0;
  double fourth_moments = 0;
  for (size_t i = 0; i < residuals.rows(); ++i) {
    double earlier = 0;
    for (size_t j = 0; j < p; ++j) {
      const double standardised = square(residuals(i, j)) * precisions[j];
      fourth_moments += standardised * earlier / (rows - 1);
      earlier += standardised;
    }
  }
  double correlations = 0;
  for_each_pair(p, [&](size_t, size_t i, size_t j) {
    correlations += square(scatter(i, j) / (rows - 1)) * precisions[i] * precisions[j];
  });
  const double weight =
      shrinkage(rows / square(dof) * (fourth_moments - correlations), correlations);
  for_each_pair(p,
                [&](size_t, size_t i, size_t j) { scatter(j, i) = scatter(i, j) *= 1 - weight; });
  return scatter;
}

struct NoiseMethod {
  const char* name;
  Matrix (*scatter)(const Matrix&, double, const Context&);
};

constexpr std::array<NoiseMethod, 4> kNoiseMethods = {{{"full", full_scatter},
                                                       {"diag", diagonal_scatter},
                                                       {"shrinkage_eye", shrunk_to_identity},
                                                       {"shrinkage_diag", shrunk_to_diagonal}}};

Matrix estimate_covariance(const MatrixView& measurements, const NoiseSettings& settings,
                           const Context& context) {
  const NoiseMethod& method = find_named(kNoiseMethods, settings.method, "way to estimate noise");
  Matrix residuals = read_finite(measurements, "the measurements", false, context);
  const size_t rows = residuals.rows();
  const Grouping conditions(
      settings.conditions.empty() ? std::vector<size_t>(rows) : settings.conditions, rows,
      "conditions");
  const double dof = settings.degrees_of_freedom.value_or(real(rows - conditions.sizes.size()));
  if (rows == conditions.sizes.size())
    refuse(
        "noise cannot be estimated without repeated rows of a condition; give repeats, or estimate "
        "it from residuals");
  if (!(dof > 0) || std::isinf(dof)) refuse("the degrees of freedom must be positive, not ", dof);
  remove_offset(residuals);
  const Matrix means = group_means(residuals, conditions, context);
  for (size_t i = 0; i < rows; ++i) {
    for (size_t j = 0; j < residuals.columns(); ++j)
      residuals(i, j) -= means(conditions.of_row[i], j);
  }
  // Shrinkage takes fourth powers of the residuals, so they are scaled to stay in range.
  const auto [least, greatest] = simd::loops().bounds(residuals.begin(), residuals.size());
  const double scale = unit_scale(std::max(-least, greatest));
  for (double& value : residuals) value *= scale;
  Matrix covariance = method.scatter(residuals, dof, context);
  for (double& value : covariance) value = value / scale / scale / dof;
  return covariance;
}

Table to_table(const Matrix& matrix) {
  return {matrix.rows(), matrix.columns(), {matrix.begin(), matrix.end()}};
}

}  // namespace

void check_noise_method(const Estimator& estimator, const EstimationSettings& settings) {
  if (settings.noise_method.empty()) return;
  find_named(kNoiseMethods, settings.noise_method, "way to estimate noise");
  if (!estimator.takes_noise)
    refuse("noise is estimated for mahalanobis and crossnobis, not for ", estimator.name);
  if (!settings.noise.empty()) refuse("give a noise precision or a way to estimate it, not both");
}

Matrix estimate_precision(const MatrixView& measurements, const NoiseSettings& settings,
                          const Context& context) {
  Matrix covariance = estimate_covariance(measurements, settings, context);
  const bool diagonal = covariance.rows() == 1;
  for (size_t j = 0; j < covariance.columns(); ++j) {
    if (covariance(diagonal ? 0 : j, j) <= 0)
      refuse("the noise covariance is singular: channel ", j,
             " never varies within a condition, in the ", measurements.rows,
             " rows that estimate it");
    if (diagonal) covariance(0, j) = 1 / covariance(0, j);
  }
  if (diagonal) return covariance;
  // OpenBLAS threads even a small inverse, which then mostly waits.
  constexpr size_t kMostSerialChannels = 128;
  const SerialBlas serial(covariance.rows() <= kMostSerialChannels ? kInfinity : 0);
  std::optional<Matrix> precision = invert_positive_definite(std::move(covariance));
  if (!precision) {
    refuse("the ", settings.method, " covariance of ", measurements.columns, " channels from ",
           measurements.rows, " rows is singular; use more rows, or ",
           settings.method == "full" ? "shrinkage_diag" : "diag");
  }
  return std::move(*precision);
}

Matrix training_precision(const Matrix& values, const Grouping& conditions, const Grouping& folds,
                          size_t fold, const std::string& method, const Context& context) {
  NoiseSettings settings{method};
  std::vector<size_t> rows;
  std::map<size_t, size_t> numbers;  // a condition may be in the test fold alone
  for (size_t row = 0; row < values.rows(); ++row) {
    if (folds.of_row[row] == fold) continue;
    rows.push_back(row);
    settings.conditions.push_back(
        numbers.emplace(conditions.of_row[row], numbers.size()).first->second);
  }
  if (rows.size() == numbers.size()) {
    refuse(
        "noise is estimated without the test fold, but no condition is repeated in the rest; that "
        "needs at least 3 folds, or repeats within each of 2, and there are ",
        folds.sizes.size(),
        ". Leave the noise out, or take it from independent residuals: with prec_from_residuals, "
        "or in a searchlight with residuals=");
  }
  const Matrix training = Matrix::of(rows.size(), values.columns(), context,
                                     [&](size_t i, size_t j) { return values(rows[i], j); });
  return estimate_precision(training.view(), settings, context);
}

Table noise_covariance(const MatrixView& measurements, const NoiseSettings& settings,
                       const Options& options) {
  return run_estimator(measurements, options, [&](const Context& context) {
    return to_table(estimate_covariance(measurements, settings, context));
  });
}

Table noise_precision(const MatrixView& measurements, const NoiseSettings& settings,
                      const Options& options) {
  return run_estimator(measurements, options, [&](const Context& context) {
    return to_table(estimate_precision(measurements, settings, context));
  });
}

}  // namespace similis::rdm
