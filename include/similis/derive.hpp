// Getting one measure from another, by transforming its inputs or its value.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <similis/table.hpp>

namespace similis {

struct Step {
  std::string rule;
  std::string name;  ///< what it leads to
};

struct Derivation {
  std::string source;  ///< a canonical name, or an id
  std::vector<Step> steps;
};

/// The shortest chain of rules between two names. Throws std::invalid_argument, saying why, if
/// there is none.
Derivation derive(std::string_view from, std::string_view to);

/// How a derived id follows from one of its package's own; none if no rule leads there.
std::optional<Derivation> derivation_of(std::string_view id);

struct Conversion {
  double value;
  Derivation derivation;
  std::string assumption;  ///< what must hold of the inputs, if they were not given
};

/// The value of `to`, from that of `from`. A Euclidean scoring also needs the two inputs.
Conversion convert(double value, std::string_view from, std::string_view to,
                   const std::optional<std::pair<MatrixView, MatrixView>>& inputs = {});

}  // namespace similis
