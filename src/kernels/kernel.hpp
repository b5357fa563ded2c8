// The kernels that `kernel=` names.
#pragma once

#include "naming/parsed_name.hpp"
#include "representation/gram.hpp"

namespace similis {

enum class Median { all, nonzero };

struct Kernel {
  /// `linear` centres the rows first, which changes no centred kernel matrix. `uncentred` is the
  /// linear kernel of the rows as given; no name can choose it.
  enum class Type { linear, rbf, laplace, distance, max, uncentred };

  static Token token();
  static Kernel read(const ParsedName& parsed);

  [[nodiscard]] bool is_radial() const { return type == Type::rbf || type == Type::laplace; }
  [[nodiscard]] bool uses_distances() const { return is_radial() || type == Type::distance; }
  [[nodiscard]] bool is_linear() const { return type == Type::linear || type == Type::uncentred; }
  [[nodiscard]] RowProduct product() const;
  /// Whether it can be had from a precomputed matrix of that kind.
  [[nodiscard]] bool accepts(Kind kind) const;

  /// The changes of an input that leave its centred kernel matrix as it is.
  [[nodiscard]] unsigned invariances() const;
  /// The changes that at most multiply the centred kernel matrix by a positive number.
  [[nodiscard]] unsigned invariances_of_direction() const;

  bool operator==(const Kernel&) const = default;

  Type type = Type::linear;
  double sigma = 0;      ///< 0 when the width follows from a median
  double threshold = 0;  ///< 0 when it does not
  Median median = Median::all;
};

}  // namespace similis
