// A family of measures: its declaration, how to build one of them, and its relations to others.
#pragma once

#include "measures/measure.hpp"
#include "measures/relations.hpp"
#include "representation/scaled_reader.hpp"

namespace similis {

struct Family {
  Declaration declaration;
  std::unique_ptr<Measure> (*make)(const ParsedName&);
  Relations relations = {};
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
