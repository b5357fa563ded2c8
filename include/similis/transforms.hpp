// The kernels, RDMs and prepared inputs that measures are built from. Each is formed in full, so
// these functions suit small inputs.
#pragma once

#include <string_view>

#include <similis/table.hpp>

namespace similis {

/// The kernel matrix for a value of `kernel=`, such as "rbf-sigma=2", followed by any of
/// "-centered" and
/// "-zero_diagonal", which apply in order.
Table kernel_matrix(const MatrixView& x, std::string_view kernel);

/// The square RDM for a value of `rdm=`. With "_normalized" it is divided by the width.
Table dissimilarity_matrix(const MatrixView& x, std::string_view rdm);

/// The input after a value of `prep=`, such as "center+unit_rows".
Table prepared(const MatrixView& x, std::string_view steps);

/// The scores of the principal components that "dim=10", "var=0.95" or "mass=0.99" keeps.
Table principal_components(const MatrixView& x, std::string_view reduction);

}  // namespace similis
