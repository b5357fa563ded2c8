// All the families, and the measure that a name stands for.
#pragma once

#include <string_view>

#include "measures/family.hpp"

namespace similis {

/// Each form is complete here: the family's tokens, then the common ones, then its scoring.
const std::vector<Family>& family_table();

std::vector<Token> tokens_of_every_family();

/// In a list of measures, it stands for the first example of each family.
inline constexpr std::string_view kEveryFamily = "all";

struct NamedMeasure {
  const Family* family;
  Settings settings;
  std::string name;  ///< canonical
  Traits traits;
  std::vector<size_t> prep;
  bool reverse;
  std::unique_ptr<Measure> measure;

  [[nodiscard]] bool accepts(Kind kind) const {
    return measure->accepts(kind) && (kind == Kind::features || prep.empty());
  }
};

/// Throws std::invalid_argument for a wrong name.
std::shared_ptr<const NamedMeasure> find_measure(std::string_view name);

}  // namespace similis
