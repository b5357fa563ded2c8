// The mean cosine between paired rows, after the best rotation.
#include "measures/alignment/cross_covariance.hpp"
#include "measures/alignment/shape.hpp"
#include "representation/cross_product.hpp"

namespace similis {
namespace {

class AlignedCosine final : public Measure {
 public:
  explicit AlignedCosine(const ParsedName& /*parsed*/) {}

  [[nodiscard]] bool uses_blas() const override { return true; }

  void reduce(const CachedMatrix& input, const SharedWork& /*shared*/,
              const Context& context) const override {
    CrossNuclearNorm{Origin::zero}.prepare(input, context);
  }

  [[nodiscard]] Score score(const Cell& cell, const Context& context) const override {
    constexpr size_t kRows = 512;
    nonzero_row_norms(cell.x, context);
    nonzero_row_norms(cell.y, context);
    const CachedMatrixPtr x = narrowed(cell.x, Origin::zero, context);
    const CachedMatrixPtr y = narrowed(cell.y, Origin::zero, context);
    const double floor = real(std::max(cell.x.columns(), cell.y.columns())) * kEpsilon *
                         scaled_norm(*x, Origin::zero, context) *
                         scaled_norm(*y, Origin::zero, context);
    const Matrix rotation =
        best_rotation(cross_product(*x, *y, Origin::zero, context), floor, context);
    const Range all{0, x->rows()};
    Buffer<double> cosines(context.budget(), all.size);
    context.for_each(all.pieces(kRows), [&](size_t piece, size_t) {
      const Range rows = all.piece(piece, kRows);
      const Matrix a =
          read_block(ScaledReader(*x, Origin::zero, context), {rows, {0, x->columns()}}, context);
      const Matrix b =
          read_block(ScaledReader(*y, Origin::zero, context), {rows, {0, y->columns()}}, context);
      const Matrix turned = multiply(a, rotation, context);
      for (size_t i = 0; i < rows.size; ++i) {
        const double lengths = std::sqrt(squared_norm(a.row(i)) * squared_norm(b.row(i)));
        cosines[rows.begin + i] =
            lengths > 0 ? std::clamp(dot(turned.row(i), b.row(i)) / lengths, -1.0, 1.0) : 0;
      }
    });
    cell.show("samples", "the cosine of each row", cosines);
    return {sum_of(cosines) / real(all.size)};
  }
  [[nodiscard]] Cost cost(const PairShape& shape) const override { return shape.cross_svd(); }
};

}  // namespace

Family aligned_cosine_similarity_family() {
  return {
      {.form = {"aligned_cosine_similarity",
                "Mean cosine of paired rows after the best rotation, without centring"},
       .formula = "the mean of cos(xᵢQ, yᵢ), with Q = LRᵀ for XᵀY = L diag(d) Rᵀ",
       .equations = {{R"(\frac{1}{n} \sum_i \frac{\langle x_i Q, y_i \rangle}{\lVert x_i )"
                      R"(\rVert \cdot \lVert y_i \rVert})",
                      R"($Q$ is the rotation that brings $X$ closest to $Y$. It is $L R^\top$, )"
                      "where the columns of $L$ and $R$ are the left and right singular "
                      R"(vectors of $X^\top Y$.)"}},
       .notes = "It is undefined if a row is zero, since that row has no direction. Each pair "
                "costs one matrix product and an SVD with its vectors.",
       .source = "Hamilton, Leskovec and Jurafsky (2016a)",
       .aliases = {{"aligned_cossim", "aligned_cosine_similarity"}},
       .examples = {"aligned_cosine_similarity"},
       .traits =
           [](const ParsedName&) {
             return Traits{.low = -1, .high = 1, .invariances = kOrthogonalMaps | kScale};
           }},
      construct<AlignedCosine>};
}

}  // namespace similis
