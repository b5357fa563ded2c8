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

/// The same, with each pair's squared error multiplied by its weight, in O(n³) time. A distance
/// whose weight is 0 is not read, so it may be NaN.
Embedding embed_weighted(const MatrixView& distances, const MatrixView& weights,
                         std::size_t dimensions = 2, const Options& options = {});

/// Isomap: classical scaling of the shortest paths that step from items to their nearest
/// neighbours, in O(n³) time. Groups that no such path joins are linked where they are closest.
Table isomap(const MatrixView& distances, std::size_t dimensions = 2, std::size_t neighbours = 5,
             const Options& options = {});

/// Exact t-SNE in the plane, in O(n²) time. It starts from classical scaling, so it always gives
/// the same map. The perplexity is about how many neighbours count, and is held to a third of the
/// others.
Table tsne(const MatrixView& distances, double perplexity = 30, const Options& options = {});

}  // namespace similis
