// Whole kernel matrices, for callers that want the entries themselves. No measure forms one.
#pragma once

#include <similis/table.hpp>

#include "kernels/kernel.hpp"
#include "linalg/matrix.hpp"

namespace similis {

/// Throws Undefined if a median width is 0.
Matrix whole_kernel(const CachedMatrix& input, Kernel kernel, const Context& context);

/// HKH.
Matrix centre_kernel(const Matrix& kernel, const Context& context);

/// Rows whose centred linear kernel is the input's centred `kernel`.
Table kernel_root(const CachedMatrix& input, const Kernel& kernel, const Context& context);

}  // namespace similis
