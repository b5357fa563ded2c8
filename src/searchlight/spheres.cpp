#include "searchlight/spheres.hpp"

#include <cmath>

#include "support/text.hpp"

namespace similis::rdm {

SphereShape::SphereShape(const Searchlight& searchlight) : searchlight_(searchlight) {
  constexpr double kLargestRadius = 50;
  const auto& [shape, mask, radius, threshold, truncate] = searchlight;
  if (mask.size() != shape[0] * shape[1] * shape[2])
    refuse("the mask has ", mask.size(), " voxels, which does not fit its shape");
  if (!(radius > 0 && radius <= kLargestRadius))
    refuse("the radius must be above 0 and at most ", kLargestRadius, " voxels, not ", radius);
  if (!(threshold >= 0 && threshold <= 1))
    refuse("the threshold must lie between 0 and 1, not ", threshold);
  const auto reach = static_cast<std::ptrdiff_t>(radius);
  for (std::ptrdiff_t x = -reach; x <= reach; ++x) {
    for (std::ptrdiff_t y = -reach; y <= reach; ++y) {
      for (std::ptrdiff_t z = -reach; z <= reach; ++z) {
        if (std::sqrt(static_cast<double>(x * x + y * y + z * z)) < radius)
          offsets_.push_back({x, y, z});
      }
    }
  }
}

void SphereShape::list(size_t centre, bool masked, std::vector<size_t>& voxels) const {
  const auto& shape = searchlight_.shape;
  if (centre >= searchlight_.mask.size())
    refuse("there is no voxel ", centre, " among ", searchlight_.mask.size());
  const std::array at = {centre / shape[2] / shape[1], centre / shape[2] % shape[1],
                         centre % shape[2]};
  voxels.clear();
  for (const auto& offset : offsets_) {
    // A negative coordinate wraps around, and so lies beyond the far edge too.
    const size_t x = at[0] + static_cast<size_t>(offset[0]);
    const size_t y = at[1] + static_cast<size_t>(offset[1]);
    const size_t z = at[2] + static_cast<size_t>(offset[2]);
    if (x >= shape[0] || y >= shape[1] || z >= shape[2]) continue;
    const size_t voxel = (x * shape[1] + y) * shape[2] + z;
    if (!masked || searchlight_.mask[voxel]) voxels.push_back(voxel);
  }
}

std::vector<size_t> find_centres(const Searchlight& searchlight) {
  const SphereShape sphere(searchlight);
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

std::vector<std::vector<size_t>> find_spheres(const Searchlight& searchlight,
                                              const std::vector<size_t>& centres) {
  const SphereShape sphere(searchlight);
  std::vector<std::vector<size_t>> spheres(centres.size());
  for (size_t k = 0; k < centres.size(); ++k)
    sphere.list(centres[k], searchlight.truncate, spheres[k]);
  return spheres;
}

}  // namespace similis::rdm
