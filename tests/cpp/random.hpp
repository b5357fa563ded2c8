// Seeded test data, the same with every standard library.
#pragma once

#include <vector>

#include "support/random.hpp"

namespace similis {

template <class T = double>
std::vector<T> random_values(std::size_t count, unsigned seed) {
  Random random(seed);
  std::vector<T> values(count);
  for (T& value : values) value = static_cast<T>(random.normal());
  return values;
}

}  // namespace similis
