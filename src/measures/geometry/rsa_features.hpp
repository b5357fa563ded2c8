// Comparing RDMs of squared distances without forming them, in O(npq), for inputs with many rows.
#pragma once

#include <optional>

#include "measures/geometry/rdm_choice.hpp"
#include "rdm/methods.hpp"

namespace similis {

/// Whether the method can be computed from the points alone.
bool compares_embeddings(const rdm::Method& method);

/// The score under such a method. It is empty if the sums cancel, and NaN if all rows of an input
/// are equal and the method needs a direction.
std::optional<double> compare_embeddings(const RdmChoice::Embedding& x,
                                         const RdmChoice::Embedding& y, const rdm::Method& method,
                                         const Context& context);

}  // namespace similis
