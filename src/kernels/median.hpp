// Order statistics of the squared distances between rows, without storing the distances.
#pragma once

#include "kernels/kernel.hpp"

namespace similis {

/// The two sorted entries between which a quantile lies.
struct Straddle {
  double lower;
  double upper;
  double share;  ///< of the way from the one to the other
};

/// Exact, in the Gram matrix's scale. It is taken over all n² entries, or over those above 0.
template <class T>
Straddle squared_distance_quantile(const Gram<T>& gram, double quantile, Median among,
                                   const Context& context);

/// The same for the median, and cached with its input.
template <class T>
double median_squared_distance(const Gram<T>& gram, Median median, const Context& context);

double least_squared_distance(const Gram<double>& gram, const Context& context);

}  // namespace similis
