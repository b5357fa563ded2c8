// The linear map from one state of a system to the next, in whitened delay coordinates.
#pragma once

#include "measures/family.hpp"

namespace similis {

/// The values of `delays=`, `lag=` and `rank=`, and the key under which an input caches its
/// operator.
struct FitDynamics {
  static std::vector<Token> tokens();
  static void normalise(ParsedName& parsed);
  static FitDynamics read(const ParsedName& parsed);

  [[nodiscard]] unsigned invariances() const;
  /// The most rows that an operator can have.
  [[nodiscard]] double side(const PairShape& shape) const;
  /// Of both inputs' operators.
  [[nodiscard]] Cost cost(const PairShape& shape) const;

  /// The operator A, with which zₜ₊₁ ≈ zₜAᵀ. Throws Undefined.
  [[nodiscard]] Matrix compute(const CachedMatrix& input, const Context& context) const;
  bool operator==(const FitDynamics&) const = default;

  size_t delays;
  size_t lag;
  size_t rank;  ///< the most that is kept
};

}  // namespace similis
