// A family of measures: its declaration, and how to build one of them.
#pragma once

#include "measures/measure.hpp"
#include "naming/settings.hpp"

namespace similis {

struct Family {
  Declaration declaration;
  std::unique_ptr<Measure> (*make)(const Settings&);
};

template <class Implementation>
std::unique_ptr<Measure> construct(const Settings& settings) {
  return std::make_unique<Implementation>(settings);
}

}  // namespace similis
