// The tokens `cv=`, `train=` and `seed=`, and the splits of the rows that they name.
#pragma once

#include <optional>

#include "naming/parsed_name.hpp"
#include "representation/split.hpp"

namespace similis {

class Splitting {
 public:
  enum class Type { none, folds, splits };

  /// `cv=` and `seed=`; with `repeated`, also `cv=…splits` and `train=`.
  static std::vector<Token> tokens(bool repeated);
  static void normalise(ParsedName& parsed);

  explicit Splitting(const ParsedName& parsed);

  [[nodiscard]] Type type() const { return type_; }

  /// Respects `Options::groups`. Throws Undefined if there are too few rows.
  [[nodiscard]] std::vector<Split> cut(size_t rows, const Context& context) const;

 private:
  /// For each split, the groups that it tests.
  [[nodiscard]] std::vector<std::vector<size_t>> choose(size_t groups) const;

  Type type_;
  size_t count_;
  double training_share_;
  std::optional<std::uint32_t> seed_;
};

}  // namespace similis
