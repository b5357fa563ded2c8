// The kernels that `kernel=` names.
#pragma once

#include "naming/parsed_name.hpp"
#include "representation/gram.hpp"

namespace similis {

enum class Median { all, nonzero };

struct Kernel {
  /// `linear` takes its rows from their mean, which no centring estimator notices; `uncentred`, the
  /// one type that is no choice of the token, takes them as they are.
  enum class Type { linear, rbf, laplace, distance, max, uncentred };

  static Token token();
  static Kernel read(const ParsedName& settings);

  [[nodiscard]] bool is_radial() const { return type == Type::rbf || type == Type::laplace; }
  [[nodiscard]] bool uses_distances() const { return is_radial() || type == Type::distance; }
  [[nodiscard]] bool is_linear() const { return type == Type::linear || type == Type::uncentred; }
  [[nodiscard]] RowProduct product() const;
  /// Whether it can be had from a precomputed matrix of that kind.
  [[nodiscard]] bool accepts(Kind kind) const;

  /// The changes of an input that leave its centred kernel matrix as it is.
  [[nodiscard]] unsigned invariances() const;
  /// Those that at most multiply it by a positive number.
  [[nodiscard]] unsigned invariances_of_direction() const;

  bool operator==(const Kernel&) const = default;

  Type type = Type::linear;
  double sigma = 0;      ///< 0 when the width follows from a median
  double threshold = 0;  ///< 0 when it does not
  Median median = Median::all;
};

}  // namespace similis
