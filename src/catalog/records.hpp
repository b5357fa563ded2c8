// The packages and their entries, as catalog/packages.txt lists them.
#pragma once

#include <similis/catalog.hpp>

namespace similis {

struct Records {
  std::vector<Package> packages;
  std::vector<Entry> entries;
};

/// Throws std::invalid_argument, with the line's number.
Records parse_records(std::string_view text);

const Records& built_in_records();

}  // namespace similis
