// All the families, and the measure that a name stands for.
#pragma once

#include <string_view>

#include "measures/family.hpp"
#include "naming/resolve.hpp"

namespace similis {

/// Each form is complete here: the family's tokens, then the common ones, then its scoring.
const std::vector<Family>& family_table();

const Vocabulary& vocabulary();

std::vector<Token> tokens_of_every_family();

/// In a list of measures, it stands for the first example of each family.
inline constexpr std::string_view kEveryFamily = "all";

struct NamedMeasure {
  const Family* family;
  ParsedName parsed;
  std::string name;  ///< canonical
  Traits traits;
  std::vector<size_t> prep;
  bool reverse;
  std::unique_ptr<Measure> measure;

  /// The same name, computed in another way.
  [[nodiscard]] std::shared_ptr<const NamedMeasure> with(std::unique_ptr<Measure> other) const {
    return std::make_shared<NamedMeasure>(
        NamedMeasure{family, parsed, name, traits, prep, reverse, std::move(other)});
  }
  /// Whether it is a user's, and so has no tokens.
  [[nodiscard]] bool is_function() const { return family->make == nullptr; }
  [[nodiscard]] bool needs_controls() const { return measure->needs() == Needs::controls; }
  [[nodiscard]] bool accepts(Kind kind) const {
    return measure->accepts(kind) && (kind == Kind::features || prep.empty());
  }
};

using MeasurePtr = std::shared_ptr<const NamedMeasure>;

/// Throws std::invalid_argument for a wrong name.
MeasurePtr find_measure(std::string_view name);

/// Null for a wrong name.
MeasurePtr try_measure(std::string_view name);

}  // namespace similis
