// Placing items on a low-dimensional map, so that their distances match a given table.
#pragma once

#include <similis/matrix_view.hpp>
#include <similis/options.hpp>
#include <similis/table.hpp>

namespace similis {

struct Embedding {
  Table points;  ///< a row for each item, centred, with the widest axis first
  double stress;  ///< √(Σ (distance on the map − distance)² / Σ distance²); 0 is a perfect map
};

/// Metric multidimensional scaling: classical scaling, refined by SMACOF. It always gives the same
/// map, in O(n²) time. Entries (i, j) and (j, i) are averaged, and the diagonal is ignored.
Embedding embed(const MatrixView& distances, std::size_t dimensions = 2,
                const Options& options = {});

}  // namespace similis
