// What derivations need of an input, beside the public transforms.
#pragma once

#include <similis/transforms.hpp>

namespace similis {

/// Rows whose centred linear kernel is the centred `kernel` of x.
Table kernel_root(const MatrixView& x, std::string_view kernel);

double centred_norm(const MatrixView& x);
double centred_rank(const MatrixView& x);

}  // namespace similis
