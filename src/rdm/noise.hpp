// Noise precisions that an estimator takes from its own measurements.
#pragma once

#include "rdm/observations.hpp"

namespace similis::rdm {

/// Refuses a `noise_method` that the estimator cannot use, or that comes with a precision.
void check_noise_method(const Estimator& estimator, const EstimationSettings& settings);

/// The precision of the rows less the means of their conditions. That of "diag" is one row.
Matrix estimate_precision(const MatrixView& measurements, const NoiseSettings& settings,
                          const Context& context);

/// The same, from the rows outside `fold`. A precision that has seen the test fold shrinks that
/// fold's own noise, which biases a cross-validated distance upwards.
Matrix training_precision(const Matrix& values, const Grouping& conditions, const Grouping& folds,
                          size_t fold, const std::string& method, const Context& context);

}  // namespace similis::rdm
