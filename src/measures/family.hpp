// A family of measures: its declaration, and how to build one of them.
#pragma once

#include "measures/measure.hpp"
#include "naming/parsed_name.hpp"
#include "representation/scaled_reader.hpp"

namespace similis {

struct Family {
  Declaration declaration;
  std::unique_ptr<Measure> (*make)(const ParsedName&);
};

/// The needs of a measure that reads only products of columns, taken from this origin.
inline Needs products_from(Origin origin) {
  return origin == Origin::zero ? Needs::covariance_and_means : Needs::covariance;
}

template <class Implementation>
std::unique_ptr<Measure> construct(const ParsedName& parsed) {
  return std::make_unique<Implementation>(parsed);
}

}  // namespace similis
