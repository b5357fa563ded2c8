// Seeded test data.
#pragma once

#include <random>
#include <vector>

namespace similis {

template <class T = double>
std::vector<T> random_values(std::size_t count, unsigned seed) {
  std::mt19937 engine(seed);
  std::normal_distribution<T> normal;
  std::vector<T> values(count);
  for (T& value : values) value = normal(engine);
  return values;
}

}  // namespace similis
