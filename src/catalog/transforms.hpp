// The changes and facts of an input that derivations need, beside the public transforms.
#pragma once

#include <similis/transforms.hpp>

#include "measures/relations.hpp"

namespace similis {

Table changed_input(const MatrixView& x, const InputChange& change);

double centred_norm(const MatrixView& x);
double centred_rank(const MatrixView& x);

}  // namespace similis
