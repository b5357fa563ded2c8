// The spectral norm of a symmetric matrix that is known only by its products.
#pragma once

#include <functional>

#include "linalg/matrix.hpp"

namespace similis {

/// Adds the matrix times `in` to `out`.
using AddProduct = std::function<void(std::span<const double> in, std::span<double> out)>;

/// The largest absolute eigenvalue, by Lanczos iteration.
double spectral_norm(size_t size, const AddProduct& add_product, const Context& context);

}  // namespace similis
