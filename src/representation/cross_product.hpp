// Products of columns, XᵀY, a tile at a time.
#pragma once

#include "representation/scaled_reader.hpp"

namespace similis {

template <class T>
struct PackedColumns;

/// The columns of an input, scaled and in precision T, packed for products.
template <class T>
class ColumnPanels {
 public:
  /// With `copy` the whole input is packed once and cached; otherwise each block as it is needed.
  ColumnPanels(const CachedMatrix& input, Origin origin, bool copy, const Context& context);

  static double copy_bytes(const CachedMatrix& input);

  [[nodiscard]] const ScaledReader& scaled() const { return scaled_; }
  [[nodiscard]] bool needs_scratch() const { return copy_ == nullptr; }
  [[nodiscard]] const T* read(Block block, T* scratch) const;

  /// A packed copy already holds these norms; without one, they take a pass over the input.
  [[nodiscard]] std::shared_ptr<const Buffer<double>> squared_row_norms(
      const Context& context) const;

  /// ‖XᵀX‖², which is cached with the input.
  [[nodiscard]] double squared_gram_norm(const Context& context) const;

 private:
  const CachedMatrix* input_;
  Origin origin_;
  ScaledReader scaled_;
  std::shared_ptr<const PackedColumns<T>> copy_;
};

/// ‖XᵀY‖², without holding all of XᵀY.
template <class T>
double squared_cross_norm(const ColumnPanels<T>& x, const ColumnPanels<T>& y,
                          const Context& context);

/// The least memory in which `squared_cross_norm` runs, for inputs of at most this many columns.
double cross_norm_bytes(size_t columns);

/// The panels of an input, as a cached copy if that saves time and fits into memory.
template <class T = double>
ColumnPanels<T> column_panels(const CachedMatrix& input, Origin origin, const Context& context);

/// Some columns of XᵀY, from one that starts a panel. Equal columns give equal entries.
template <class T>
Matrix cross_product(const ColumnPanels<T>& x, const ColumnPanels<T>& y, Range columns,
                     const Context& context);

/// XᵀY of the scaled inputs.
template <class T = double>
Matrix cross_product(const CachedMatrix& x, const CachedMatrix& y, Origin origin,
                     const Context& context) {
  return cross_product(column_panels<T>(x, origin, context), column_panels<T>(y, origin, context),
                       {0, y.columns()}, context);
}

/// XᵀY in the inputs' own units.
template <class T>
Matrix true_cross_product(const ColumnPanels<T>& x, const ColumnPanels<T>& y,
                          const Context& context) {
  Matrix product = cross_product(x, y, {0, y.scaled().columns()}, context);
  const double factor = 1 / x.scaled().scale() / y.scaled().scale();
  for (double& entry : product) entry *= factor;
  return product;
}

/// A copy of a matrix that the library has computed, packed for products of its columns.
template <class T>
class PackedMatrix {
 public:
  PackedMatrix(BlockReaderPtr matrix, const Context& context)
      : input_(
            std::make_shared<CachedMatrix>(std::move(matrix), Kind::features, false, Reuse::once)),
        panels_(*input_, Origin::zero, true, context) {}
  PackedMatrix(const MatrixView& matrix, const Context& context)
      : PackedMatrix(borrow_matrix(matrix), context) {}

  /// This matrix's transpose times the other.
  [[nodiscard]] Matrix cross(const PackedMatrix& other, const Context& context) const {
    return true_cross_product(panels_, other.panels_, context.step(0));
  }

 private:
  CachedMatrixPtr input_;  ///< is not read again
  ColumnPanels<T> panels_;
};

}  // namespace similis
