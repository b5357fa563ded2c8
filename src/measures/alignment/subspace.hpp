// The leading components of an input that a measure keeps, and the overlap of two inputs'
// components.
#pragma once

#include <tuple>

#include "linalg/lapack.hpp"
#include "measures/family.hpp"
#include "representation/components.hpp"

namespace similis {

/// The first `count` columns of U diag(σ) of some input.
struct Subspace {
  /// All the components.
  static Subspace of(const CachedMatrix& input, Origin origin, const Context& context);

  [[nodiscard]] Dense<const double> basis() const { return components->left.first_columns(count); }
  [[nodiscard]] std::span<const double> values() const {
    return {components->values.data(), count};
  }
  /// The Frobenius norm, in the input's own units.
  [[nodiscard]] double norm() const;
  /// Whether it holds every direction that the rows allow.
  [[nodiscard]] bool is_saturated() const {
    return count + (origin == Origin::mean ? 1 : 0) == input->rows();
  }

  CachedMatrixPtr input;
  Origin origin;
  std::shared_ptr<const Components> components;
  size_t count;
  size_t width;  ///< the columns that it stands for, some of which may be dependent
};

/// The tokens `dim=`, `var=`, `mass=` and `pca=`.
class Truncation {
 public:
  enum class Rule { none, dim, var, mass };

  static std::vector<Token> tokens();
  static void normalise(ParsedName& parsed);
  /// Also gives a default reduction to a name that has none.
  static void normalise_required(ParsedName& parsed);
  /// If the goal has a reduction, a name of `family` that is given the reduced inputs computes
  /// `reduced_family` with that reduction.
  static std::vector<InputChange> changes_towards(const ParsedName& goal, const std::string& family,
                                                  const std::string& reduced_family);

  /// Keeps everything.
  Truncation() = default;
  explicit Truncation(const ParsedName& parsed);
  Truncation(Rule rule, double amount) : rule_(rule), amount_(amount) {}

  [[nodiscard]] bool keeps_all() const { return rule_ == Rule::none; }
  [[nodiscard]] bool centres() const { return origin_ == Origin::mean; }

  /// The reduced input, for a measure that then works from `origin`.
  [[nodiscard]] Subspace apply(const CachedMatrix& input, Origin origin,
                               const Context& context) const;
  /// The kept principal components of the centred input, as columns.
  [[nodiscard]] Table coordinates(const CachedMatrix& input, const Context& context) const;
  /// How many of these singular values it keeps.
  [[nodiscard]] size_t count(std::span<const double> values) const;

  bool operator==(const Truncation&) const = default;

 private:
  Rule rule_ = Rule::none;
  double amount_ = 0;
  Origin origin_ = Origin::mean;
};

/// diag(x_weights) · U_XᵀU_Y · diag(y_weights), where no weights means ones. The product is shared
/// by the measures of a cell.
Matrix overlap(const Cell& cell, const Subspace& x, const Subspace& y, const Context& context,
               std::span<const double> x_weights = {}, std::span<const double> y_weights = {});

/// U_Y − U_X·G for G = U_XᵀU_Y: what of y's basis lies outside x.
Matrix outside_of(const Subspace& x, const Subspace& y, Factor product, const Context& context);

/// Throws Undefined for an input of rank 0.
void require_spread(const Cell& cell, bool x_has_some, bool y_has_some, Origin origin);

/// A measure that starts from each input's SVD, and reads no single rows unless it overrides
/// `needs`.
class SubspaceMeasure : public Measure {
 public:
  explicit SubspaceMeasure(Origin origin, Truncation truncation = {})
      : origin_(origin), truncation_(truncation) {}

  [[nodiscard]] Needs needs() const override {
    return products_from(truncation_.centres() ? origin_ : Origin::zero);
  }

  [[nodiscard]] bool uses_blas() const final { return true; }
  void reduce(const CachedMatrix& input, const SharedWork& /*shared*/,
              const Context& context) const override {
    std::ignore = subspace(input, context);
  }

  [[nodiscard]] Cost cost(const PairShape& shape) const override { return shape.svds(true); }

 protected:
  [[nodiscard]] Origin origin() const { return origin_; }
  [[nodiscard]] const Truncation& truncation() const { return truncation_; }
  [[nodiscard]] Subspace subspace(const CachedMatrix& input, const Context& context) const {
    return truncation_.apply(input, origin_, context);
  }

 private:
  Origin origin_;
  Truncation truncation_;
};

}  // namespace similis
