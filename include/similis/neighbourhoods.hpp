// Sets of columns for a searchlight to visit: spheres, patches of a surface, or any lists.
#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <vector>

#include <similis/options.hpp>

namespace similis::rdm {

/// Each is listed when it is needed, since all of them together can be larger than the data.
struct Neighbourhoods {
  std::size_t size = 0;
  std::size_t columns = 0;  ///< of the measurements that they refer to
  /// Fills the vector with the columns of one. Several threads may call it at once.
  std::function<void(std::size_t index, std::vector<std::size_t>& members)> list = {};
};

/// Throws std::invalid_argument for a list that is empty or goes beyond the columns.
Neighbourhoods from_lists(std::vector<std::vector<std::size_t>> lists, std::size_t columns);

/// Each of `outer` with each of `inner`, as sensors with windows of time. Neighbourhoods and
/// columns are both numbered in C order, so `inner` changes fastest.
Neighbourhoods cross(Neighbourhoods outer, Neighbourhoods inner);

/// Some of them, in the order given.
Neighbourhoods pick(Neighbourhoods all, std::vector<std::size_t> indices);

// Volumes. Voxels are numbered in C order, and each voxel of the whole volume is a column.

struct Searchlight {
  std::array<std::size_t, 3> shape;
  std::vector<bool> mask;
  double radius = 2;      ///< a sphere holds the voxels at a distance strictly below it
  double threshold = 1;   ///< the share of its sphere that must lie in the mask, for a centre
  bool truncate = false;  ///< leaves the voxels outside the mask out of the spheres
};

using Point = std::array<double, 3>;

/// The step from a voxel to the next along each axis, in the unit of the radius.
using VoxelSteps = std::array<Point, 3>;
inline constexpr VoxelSteps kUnitSteps = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};

/// The voxels that can be centres, in ascending order.
std::vector<std::size_t> find_centres(const Searchlight& searchlight,
                                      const VoxelSteps& steps = kUnitSteps);

/// The sphere around each centre, with its voxels in ascending order.
Neighbourhoods spheres_around(const Searchlight& searchlight, std::vector<std::size_t> centres,
                              const VoxelSteps& steps = kUnitSteps);

/// The same as lists.
std::vector<std::vector<std::size_t>> find_spheres(const Searchlight& searchlight,
                                                   const std::vector<std::size_t>& centres);

// Surfaces. Each vertex is a column.

struct Surface {
  std::vector<Point> vertices;
  std::vector<std::array<std::size_t, 3>> triangles;
  std::vector<bool> mask = {};  ///< the vertices that a patch may hold; empty for all
};

/// For each centre, the vertices whose shortest path to it along edges is strictly below `radius`,
/// in ascending order.
Neighbourhoods patches_around(const Surface& surface, const std::vector<std::size_t>& centres,
                              double radius, const Options& options = {});

}  // namespace similis::rdm
