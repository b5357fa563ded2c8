// A family of measures: its declaration, and how to build one of them.
#pragma once

#include "measures/measure.hpp"
#include "naming/parsed_name.hpp"

namespace similis {

struct Family {
  Declaration declaration;
  std::unique_ptr<Measure> (*make)(const ParsedName&);
};

template <class Implementation>
std::unique_ptr<Measure> construct(const ParsedName& parsed) {
  return std::make_unique<Implementation>(parsed);
}

}  // namespace similis
