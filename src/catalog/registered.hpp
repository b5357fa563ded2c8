// Users' functions, and what can be derived from those that claim a name.
#pragma once

#include <similis/catalog.hpp>

#include "catalog/rules.hpp"

namespace similis {

/// The parts of measure/PACKAGE/NAME. For any other id, the package is its first part.
struct IdParts {
  explicit IdParts(std::string_view id);

  std::string package;
  std::string claimed;  ///< empty for any other id
};

/// The registered functions, each followed by the usual measures that derive from it.
std::vector<Entry> registered_entries();

struct Registered {
  Entry entry;
  MeasurePtr measure;
  std::string source;  ///< the id of the function that it calls
  Chain chain;
};

/// Any name that a chain leads to is found, whether or not it is listed.
std::optional<Registered> find_registered(std::string_view id, const Parameters& parameters);

}  // namespace similis
