// What all ways of making a map share: reading the table, a first map, and the final turn.
#pragma once

#include <similis/table.hpp>

#include "linalg/matrix.hpp"

namespace similis {

/// A table of pairs: symmetric, with a diagonal of 0, and multiplied by `scale` to be below 1.
struct PairTable {
  Matrix entries;
  double scale;
};

void check_map_shape(const MatrixView& distances, size_t dimensions);

/// `name` says what the entries are, in the refusal of one that is negative or not finite.
PairTable as_pair_table(Matrix entries, const char* name, const Context& context);
PairTable read_pair_table(const MatrixView& entries, const char* name, const Context& context);

/// A row for each point.
Matrix classical_scaling(const Matrix& distances, size_t dimensions, const Context& context);

/// Centred points, turned so that the widest axis is first, and divided by `scale`.
Table upright_map(const Matrix& points, double scale, const Context& context);

/// Replaces each length by that of the shortest path, in O(n³) time. Infinity is no link.
void shorten_paths(Matrix& lengths, const Context& context);

}  // namespace similis
