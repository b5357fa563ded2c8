// Which measure some code really computes, found by running it on probes.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include <similis/options.hpp>
#include <similis/table.hpp>

namespace similis {

/// It is called on the caller's thread. A std::exception from it counts as a failure on that probe.
/// The two tables of a probe may differ in rows and in columns: throw on shapes that do not suit.
using BlackBox = std::function<double(const Table& x, const Table& y)>;

/// A probe on which a function fails, or gives another value than a name does.
struct Departure {
  std::string probe;  ///< what is special about it, and its shapes
  double expected;
  double got;
  std::string failure;  ///< what the function threw, if it did
};

struct Match {
  std::string name;
  /// The largest difference: for a bounded measure absolute, and otherwise relative. That of a
  /// match leaves out its departures.
  double error = 0;
  std::vector<Departure> departures = {};
  std::vector<std::string> packages = {};  ///< that compute the same
};

struct Identification {
  std::vector<Match> matches;  ///< best first; all of them agree with the function equally well
  std::vector<Match> nearest;  ///< only if nothing matches
  std::vector<Departure> failures;  ///< where the function threw
};

struct Probing {
  double tolerance = 1e-4;  ///< wide enough for single precision
  std::uint64_t seed = 0;  ///< of the fresh inputs, which confirm a match and never lead the search
};

/// A match must agree on every ordinary probe that the function can take. On the awkward ones, such
/// as wide or tiny inputs, it may depart.
Identification identify(const BlackBox& function, const Probing& probing = {},
                        const Options& options = {});

struct Validation {
  bool ok;  ///< it agrees wherever it gives a value and the name has one, and that is often enough
  std::string name;
  double error;
  std::size_t agreements;
  std::vector<Departure> departures;
  std::vector<Departure> failures;
};

Validation validate(const BlackBox& function, std::string_view name, const Probing& probing = {});

}  // namespace similis
