// The distance between two nearly equal Gram matrices, in time linear in the rows.
#pragma once

#include "representation/scaled_reader.hpp"

namespace similis {

/// ‖XXᵀ − weight · YYᵀ‖², from a QR decomposition of [X Y], so that it keeps its digits when it is
/// tiny.
double squared_gram_difference(const ScaledReader& x, const ScaledReader& y, double weight,
                               const Context& context);

/// The memory that this takes.
double gram_difference_bytes(const CachedMatrix& x, const CachedMatrix& y);

}  // namespace similis
