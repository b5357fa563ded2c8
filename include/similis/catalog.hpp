// The measures of research packages by id, and users' own. An id is accepted wherever a name is.
//
// No package's code is bundled: an id stands for the name of what that package computes.
#pragma once

#include <functional>
#include <map>
#include <optional>

#include <similis/describe.hpp>
#include <similis/representation.hpp>
#include <similis/table.hpp>

namespace similis {

/// The values of placeholders, such as {sigma}.
using Parameters = std::map<std::string, double>;

struct Package {
  std::string name;
  std::string key;  ///< of its paper, such as "williams2021"
  std::string citation;
  std::string code;   ///< an address
  std::string paper;  ///< an address, if one is known
};

struct Entry {
  std::string id;
  std::string package;
  /// What it computes: empty if that means nothing, and for a registered function what its id
  /// claims.
  std::string name = {};
  std::string native = {};  ///< the package's own id for it
  std::string note = {};    ///< where the number is not what the id suggests
  Kind takes = Kind::features;
  bool derived = false;
  bool registered = false;
};

const std::vector<Package>& packages();

/// Every entry, with its placeholders unfilled. A registered function brings those derived from it.
std::vector<Entry> entries();

/// The ids that fit a shell pattern, less the meaningless ones. A number written into the pattern
/// fills a placeholder.
std::vector<std::string> match(std::string_view pattern);

/// With its placeholders filled: from the id, else from `parameters`, else by their defaults.
/// Throws std::invalid_argument for an id that is unknown or meaningless, or an unused parameter.
Entry find_entry(std::string_view id, const Parameters& parameters = {});

/// The placeholders that an id leaves open.
std::vector<std::string> open_placeholders(std::string_view id);

/// The entries that compute a name.
std::vector<Entry> implementations(std::string_view name);

/// The names of their packages.
std::vector<std::string> packages_with(std::string_view name);

/// Gets float64 copies of two inputs, always on the thread that called the library.
using Function = std::function<double(const Table& x, const Table& y, const Parameters&)>;

/// An id of the form measure/PACKAGE/NAME claims that name: it has that name's direction, and every
/// name that can be derived from it becomes an id too. Otherwise higher is closer by default.
void register_measure(std::string id, Function function, std::optional<Direction> closer = {});
void unregister_measure(std::string_view id);

}  // namespace similis
