// The triangle of a QR decomposition, built from a strip of a matrix at a time.
#pragma once

#include "representation/block_reader.hpp"

namespace similis {

inline constexpr size_t kWidestTriangleStrip = 1024;

/// The lower triangle L with LLᵀ = AAᵀ, where A is the parts one below another. Its rows have the
/// lengths and angles of A's, to rounding, since nothing is squared on the way.
Matrix stacked_triangle(const std::vector<BlockReaderPtr>& parts, const Context& context);

}  // namespace similis
