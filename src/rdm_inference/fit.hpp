// Fitting a model's weights to data RDMs.
#pragma once

#include "rdm_inference/subjects.hpp"

namespace similis::rdm {

void check_model(const Model& model, const Method& method);

/// Throws Undefined if the basis is linearly dependent on these entries.
std::vector<double> fit_weights(const Model& model, const Matrix& basis, const Subjects& subjects,
                                const Counts& counts, const Context& context);

}  // namespace similis::rdm
