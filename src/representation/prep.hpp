// The steps of `prep=`. Each wraps its input and applies itself as blocks are read.
#pragma once

#include <vector>

#include "naming/declaration.hpp"
#include "representation/cached_matrix.hpp"

namespace similis {

Token prep_token();

/// `steps` are positions among the token's choices. Every stage is cached with the one before.
CachedMatrixPtr apply_prep(CachedMatrixPtr input, const std::vector<size_t>& steps,
                           const Context& context);

CachedMatrixPtr apply_prep(const CachedMatrixPtr& input, std::string_view step,
                           const Context& context);

/// Whether the steps leave columns where the rows were.
bool transposes(const std::vector<size_t>& steps);

/// The invariances of a measure that has `invariances` without the steps.
unsigned invariances_with_prep(unsigned invariances, const std::vector<size_t>& steps);

}  // namespace similis
