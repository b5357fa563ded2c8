// Listing the voxels of the sphere around a centre.
#pragma once

#include <similis/searchlight.hpp>

#include "support/sizes.hpp"

namespace similis::rdm {

class SphereShape {
 public:
  explicit SphereShape(const Searchlight& searchlight);

  /// Lists the sphere's voxels that lie within the volume and, if `masked`, within the mask.
  void list(size_t centre, bool masked, std::vector<size_t>& voxels) const;

 private:
  const Searchlight& searchlight_;
  std::vector<std::array<std::ptrdiff_t, 3>> offsets_;
};

}  // namespace similis::rdm
