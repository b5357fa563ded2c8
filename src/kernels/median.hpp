// Order statistics of the squared distances between rows, without storing the distances.
#pragma once

#include "kernels/kernel.hpp"

namespace similis {

/// Exact, in the Gram matrix's scale, and cached with its input.
template <class T>
double median_squared_distance(const Gram<T>& gram, Median median, const Context& context);

double least_squared_distance(const Gram<double>& gram, const Context& context);

}  // namespace similis
