// Fitting a model's weights to data RDMs.
#pragma once

#include "rdm_inference/subjects.hpp"

namespace similis::rdm {

void check_model(const Model& model);

/// Whether a caller's prediction is finite on the selected entries. Refuses one of another size.
bool covers(std::span<const double> rdm, const Problem& problem, const Selection& selection);

std::vector<double> weighted_sum(const Matrix& basis, std::span<const double> weights);

/// Throws Undefined if the basis is linearly dependent on these entries.
std::vector<double> fit_weights(const Model& model, const Matrix& basis, const Subjects& subjects,
                                const Counts& counts, const Context& context);

}  // namespace similis::rdm
