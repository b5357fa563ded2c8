// The voxels of the sphere around a centre.
#include <cmath>
#include <memory>
#include <utility>

#include <similis/neighbourhoods.hpp>

#include "support/sizes.hpp"
#include "support/text.hpp"

namespace similis::rdm {
namespace {

/// How many voxels along this axis a sphere of radius 1 reaches, in a grid that may be slanted.
double voxels_per_unit(const VoxelSteps& steps, size_t axis) {
  const Point& a = steps[(axis + 1) % 3];
  const Point& b = steps[(axis + 2) % 3];
  const Point normal = {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2],
                        a[0] * b[1] - a[1] * b[0]};
  const Point& own = steps[axis];
  const double volume = std::abs(own[0] * normal[0] + own[1] * normal[1] + own[2] * normal[2]);
  if (!(volume > 0) || std::isinf(volume))
    refuse("a voxel must have a positive volume, not ", volume);
  return std::hypot(normal[0], normal[1], normal[2]) / volume;
}

class SphereShape {
 public:
  SphereShape(const Searchlight& searchlight, const VoxelSteps& steps) : searchlight_(searchlight) {
    constexpr double kLargestRadius = 50;
    const auto& [shape, mask, radius, threshold, truncate] = searchlight;
    if (mask.size() != shape[0] * shape[1] * shape[2])
      refuse("the mask has ", mask.size(), " voxels, which does not fit its shape");
    if (!(threshold >= 0 && threshold <= 1))
      refuse("the threshold must lie between 0 and 1, not ", threshold);
    Offset reach{};
    for (size_t axis = 0; axis < 3; ++axis) {
      const double voxels = radius * voxels_per_unit(steps, axis);
      if (!(voxels > 0 && voxels <= kLargestRadius))
        refuse("the radius must be above 0 and at most ", kLargestRadius, " voxels, not ", voxels);
      reach[axis] = static_cast<std::ptrdiff_t>(voxels);
    }
    // Images store their steps in float32, whose rounding must not decide a voxel on the surface.
    const double limit = steps == kUnitSteps ? radius : radius * (1 - 1e-6);
    for (std::ptrdiff_t x = -reach[0]; x <= reach[0]; ++x) {
      for (std::ptrdiff_t y = -reach[1]; y <= reach[1]; ++y) {
        for (std::ptrdiff_t z = -reach[2]; z <= reach[2]; ++z) {
          if (length_of({x, y, z}, steps) < limit) offsets_.push_back({x, y, z});
        }
      }
    }
  }

  /// Lists the sphere's voxels that lie within the volume and, if `masked`, within the mask.
  void list(size_t centre, bool masked, std::vector<size_t>& voxels) const {
    const auto& shape = searchlight_.shape;
    const std::array at = {centre / shape[2] / shape[1], centre / shape[2] % shape[1],
                           centre % shape[2]};
    voxels.clear();
    for (const Offset& offset : offsets_) {
      // A negative coordinate wraps around, and so lies beyond the far edge too.
      const size_t x = at[0] + static_cast<size_t>(offset[0]);
      const size_t y = at[1] + static_cast<size_t>(offset[1]);
      const size_t z = at[2] + static_cast<size_t>(offset[2]);
      if (x >= shape[0] || y >= shape[1] || z >= shape[2]) continue;
      const size_t voxel = (x * shape[1] + y) * shape[2] + z;
      if (!masked || searchlight_.mask[voxel]) voxels.push_back(voxel);
    }
  }

 private:
  using Offset = std::array<std::ptrdiff_t, 3>;

  static double length_of(const Offset& offset, const VoxelSteps& steps) {
    double squares = 0;
    for (size_t k = 0; k < 3; ++k) {
      double along = 0;
      for (size_t axis = 0; axis < 3; ++axis)
        along += static_cast<double>(offset[axis]) * steps[axis][k];
      squares += along * along;
    }
    return std::sqrt(squares);
  }

  Searchlight searchlight_;
  std::vector<Offset> offsets_;
};

}  // namespace

std::vector<size_t> find_centres(const Searchlight& searchlight, const VoxelSteps& steps) {
  const SphereShape sphere(searchlight, steps);
  std::vector<size_t> centres;
  std::vector<size_t> voxels;
  for (size_t centre = 0; centre < searchlight.mask.size(); ++centre) {
    if (!searchlight.mask[centre]) continue;
    sphere.list(centre, false, voxels);
    const auto inside =
        std::ranges::count_if(voxels, [&](size_t voxel) { return searchlight.mask[voxel]; });
    if (static_cast<double>(inside) / real(voxels.size()) >= searchlight.threshold)
      centres.push_back(centre);
  }
  return centres;
}

Neighbourhoods spheres_around(const Searchlight& searchlight, std::vector<size_t> centres,
                              const VoxelSteps& steps) {
  const auto sphere = std::make_shared<const SphereShape>(searchlight, steps);
  const size_t voxels = searchlight.mask.size();
  for (const size_t centre : centres) {
    if (centre >= voxels) refuse("there is no voxel ", centre, " among ", voxels);
  }
  Neighbourhoods spheres{centres.size(), voxels};
  spheres.list = [sphere, centres = std::move(centres), masked = searchlight.truncate](
                     size_t index, std::vector<size_t>& members) {
    sphere->list(centres[index], masked, members);
  };
  return spheres;
}

std::vector<std::vector<size_t>> find_spheres(const Searchlight& searchlight,
                                              const std::vector<size_t>& centres) {
  const Neighbourhoods spheres = spheres_around(searchlight, centres);
  std::vector<std::vector<size_t>> lists(centres.size());
  for (size_t k = 0; k < lists.size(); ++k) spheres.list(k, lists[k]);
  return lists;
}

}  // namespace similis::rdm
