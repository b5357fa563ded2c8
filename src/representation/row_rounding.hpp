// How far rounding moves the float64 products and squared distances of an input's rows.
#pragma once

#include <functional>

#include "algorithms/rounding.hpp"
#include "representation/gram.hpp"

namespace similis {

/// Of squared distances taken from the differences of the rows, scaled by their spread.
Rounding difference_rounding(const CachedMatrix& input, const Context& context);

/// Of the squared distances of the input's Gram matrix that has this diagonal, in its units.
Rounding distance_rounding(const CachedMatrix& input, std::span<const double> diagonal,
                           const Context& context);

/// Of each row's products with the others, in the units of the Gram matrix that has this diagonal.
class ProductRounding {
 public:
  ProductRounding(const CachedMatrix& input, std::span<const double> diagonal,
                  const Context& context);

  [[nodiscard]] Rounding operator()(size_t row) const;

 private:
  std::span<const double> diagonal_;
  double share_ = 0;
  double typical_length_ = 0;
};

/// The rows of a Gram matrix of products, or with `distances` of squared distances.
std::function<Rounding(size_t row)> rounding_of_rows(const Gram<double>& gram, bool distances,
                                                     const Context& context);

}  // namespace similis
