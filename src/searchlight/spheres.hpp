// The voxels around a centre.
#pragma once

#include <similis/searchlight.hpp>

#include "support/sizes.hpp"

namespace similis::rdm {

class SphereShape {
 public:
  explicit SphereShape(const Searchlight& searchlight);

  /// Those within the array, and with `masked` only those within the mask.
  void list(size_t centre, bool masked, std::vector<size_t>& voxels) const;

 private:
  const Searchlight& searchlight_;
  std::vector<std::array<std::ptrdiff_t, 3>> offsets_;
};

}  // namespace similis::rdm
