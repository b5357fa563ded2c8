// An RDM for the sphere around each voxel of a volume.
//
// Voxels are numbered in C order. Measurements have a row for each observation and a column for
// each voxel of the whole volume.
#pragma once

#include <array>

#include <similis/rdm.hpp>

namespace similis::rdm {

struct Searchlight {
  std::array<std::size_t, 3> shape;
  std::vector<bool> mask;
  double radius = 2;      ///< a sphere holds the voxels at a distance strictly below it
  double threshold = 1;   ///< the share of its sphere that must lie in the mask, for a centre
  bool truncate = false;  ///< leaves the voxels outside the mask out of the spheres
};

/// The voxels that can be centres, in ascending order.
std::vector<std::size_t> find_centres(const Searchlight& searchlight);

/// The voxels of each centre's sphere, in ascending order.
std::vector<std::vector<std::size_t>> find_spheres(const Searchlight& searchlight,
                                                   const std::vector<std::size_t>& centres);

/// As `estimate`, for each list of voxels. A sphere with a NaN has NaN entries.
Table sphere_rdms(const MatrixView& measurements,
                  const std::vector<std::vector<std::size_t>>& spheres, std::string_view method,
                  const Design& design, const Options& options = {});

/// A table of scores, models × centres. Each RDM is scored as it is made, and none is kept. A
/// centre is NaN if its RDM has a NaN, or is one that the comparison cannot score.
Table searchlight_scores(const MatrixView& measurements, const Searchlight& searchlight,
                         const std::vector<std::size_t>& centres, std::string_view method,
                         const Design& design, const MatrixView& models,
                         std::string_view comparison, const Options& options = {});

}  // namespace similis::rdm
