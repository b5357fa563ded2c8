// How a family declares its relations to other names. Conversion and derivation read these.
#pragma once

#include <cmath>
#include <functional>

#include <similis/table.hpp>

#include "naming/parsed_name.hpp"
#include "representation/cached_matrix.hpp"

namespace similis {

/// What a conversion may need to know of the inputs.
struct InputFacts {
  enum class Wanted { nothing, sizes, ranks };

  double x_size = 1;
  double y_size = 1;
  double x_rank = 1;
  double y_rank = 1;
};

/// A way from the value of one name to that of another.
struct ValueMap {
  static ValueMap square() {
    return {"square it", [](double value, const InputFacts&) { return value * value; }};
  }
  static ValueMap root() {
    return {"take the square root",
            [](double value, const InputFacts&) { return std::sqrt(std::max(value, 0.0)); }};
  }

  std::string rule;  ///< in words, for the user
  std::function<double(double, const InputFacts&)> apply =
      nullptr;  ///< null if the values are equal
  InputFacts::Wanted wants = InputFacts::Wanted::nothing;
};

/// Two names whose values fix each other. Each is a pattern, as in an Alias: a name's further
/// tokens carry over, if the other family takes them. Either of the two families may declare it.
struct Identity {
  static Identity equal(std::string first, std::string second, const std::string& reason) {
    return {std::move(first), std::move(second), {reason}, {reason}};
  }
  static Identity square(std::string root, std::string its_square) {
    return {std::move(root), std::move(its_square), ValueMap::square(), ValueMap::root()};
  }

  std::string first;
  std::string second;
  ValueMap to_second;
  ValueMap to_first;
};

/// A change to each input, after which a name computes what another does on the inputs as given.
struct InputChange {
  std::string rule;
  Alias renaming;
  std::function<Table(const CachedMatrix&, const Context&)> apply;
};

struct Relations {
  std::vector<Identity> identities = {};
  /// The changes that take one of the family's names, without `prep`, towards a goal of any family.
  std::vector<InputChange> (*input_changes)(const ParsedName& name,
                                            const ParsedName& goal) = nullptr;
  /// Goals of such changes that are listed among the ids derived from a registered function.
  std::vector<std::string> listed_goals = {};
  /// Told to a user who asks to convert from or to a scoring that is not a `Scoring`.
  std::string why_own_scoring_differs = "one of the two scorings is not a function of s";
};

}  // namespace similis
