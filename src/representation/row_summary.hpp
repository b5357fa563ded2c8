// A mergeable QR decomposition of two inputs side by side. Unlike a covariance, it keeps the small
// singular values that CCA needs.
#pragma once

#include <similis/accumulator.hpp>

#include "representation/scaled_reader.hpp"

namespace similis {

void add_rows(RowSummary& summary, const BlockReader& x, const BlockReader& y,
              const Context& context);
void merge_summaries(RowSummary& summary, RowSummary other, const Context& context);

struct StandIns {
  CachedMatrixPtr x;
  CachedMatrixPtr y;
};

/// Two inputs of p + q + 1 rows whose centred products are those of all the rows. From
/// Origin::zero their uncentred products agree too, but a large mean then costs digits.
StandIns stand_ins(const std::shared_ptr<const RowSummary>& shared, Origin origin,
                   const Context& context);

/// The trace of one side's centred linear kernel, which is its sum of squares about the mean.
double kernel_trace(const RowSummary& summary, size_t side);

/// Sums over the centred linear kernels K and L of two sides, each divided by its trace so that
/// nothing overflows. The traces must be positive.
struct KernelMoments {
  KernelMoments(const RowSummary& summary, size_t first, size_t second, const Context& context);

  double product;    ///< ⟨K, L⟩
  double diagonals;  ///< Σ KᵢᵢLᵢᵢ
};

}  // namespace similis
