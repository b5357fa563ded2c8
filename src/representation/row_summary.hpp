// A mergeable QR decomposition of two inputs side by side. Unlike a covariance, it keeps the small
// singular values that CCA needs.
#pragma once

#include <similis/accumulator.hpp>

#include "representation/cached_matrix.hpp"

namespace similis {

void add_rows(RowSummary& summary, const BlockReader& x, const BlockReader& y,
              const Context& context);
void merge_summaries(RowSummary& summary, RowSummary other, const Context& context);

/// Two inputs of p + q + 1 rows whose centred products are those of all the rows.
std::pair<CachedMatrixPtr, CachedMatrixPtr> stand_ins(const RowSummary& summary,
                                                      const Context& context);

/// Of the linear kernels of two sides, 0 for X and 1 for Y.
struct KernelMoments {
  KernelMoments(const RowSummary& summary, size_t first, size_t second, const Context& context);

  double product;    ///< ⟨K, L⟩
  double diagonals;  ///< Σ KᵢᵢLᵢᵢ
  double traces;     ///< tr K · tr L
};

}  // namespace similis
