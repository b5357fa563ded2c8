#include "measures/alignment/frame.hpp"

#include <cmath>

#include "linalg/tridiagonal.hpp"
#include "representation/cross_product.hpp"
#include "representation/live_columns.hpp"
#include "representation/precision.hpp"

namespace similis {
namespace {

CachedMatrixPtr as_input(Matrix columns) {
  return std::make_shared<CachedMatrix>(own_matrix(std::move(columns)), Kind::features, false,
                                        Reuse::once);
}

/// Q = XR⁻¹. The products stay in float64, since they square the condition number; the division
/// does not.
std::optional<Frame> frame_of_all(const CachedMatrix& input, bool single, const Context& context) {
  Matrix columns = read_live_columns(input, Origin::mean, context);
  Matrix gram = multiply_by_own_transpose(transposed(columns), context);
  const std::vector<double> lengths = lengths_from_gram(gram);
  context.checkpoint();
  auto factor = CholeskyFactor::of(std::move(gram), lengths,
                                   surely_real_square(input, Origin::mean, context));
  if (!factor) return std::nullopt;
  const double error = kEpsilon * factor->magnification;
  if (error > (single ? 1e-7 : 1e-9)) return std::nullopt;
  const double single_error = kSingleRounding * std::sqrt(factor->magnification);
  const bool rounds = single && single_error < kSingleTolerance / 8;
  divide_by_triangle(columns, factor->triangle, rounds, context);
  return Frame{
      as_input(std::move(columns)), std::make_shared<Matrix>(std::move(factor->triangle)),
      std::sqrt(squared_norm(lengths)) / ScaledReader(input, Origin::mean, context).scale(),
      rounds ? error + single_error : error};
}

/// XᵀX of the live columns, which serves every reduction.
struct Covariance {
  Tridiagonal matrix;
  std::vector<double> eigenvalues;
};

struct ReduceCovariance {
  const Matrix* columns;  ///< used only while computing

  [[nodiscard]] Covariance compute(const CachedMatrix& /*input*/, const Context& context) const {
    Tridiagonal matrix(multiply_by_own_transpose(transposed(*columns), context), context);
    std::vector<double> eigenvalues = matrix.eigenvalues();
    return {std::move(matrix), std::move(eigenvalues)};
  }
  bool operator==(const ReduceCovariance& /*other*/) const { return true; }
};

/// Q = XV diag(σ)⁻¹, with σ in float64 and the rest in float32.
std::optional<Frame> frame_of_leading(const CachedMatrix& input, const Truncation& truncation,
                                      const Context& context) {
  constexpr double kLeastGap = 1e-9;
  const Matrix columns = read_live_columns(input, Origin::mean, context);
  if (columns.columns() == 0) return std::nullopt;
  const auto covariance = input.get(ReduceCovariance{&columns}, context);
  const std::vector<double>& squares = covariance->eigenvalues;
  std::vector<double> values(squares.size());
  std::ranges::transform(squares, values.begin(),
                         [](double square) { return std::sqrt(std::max(square, 0.0)); });
  const std::span<const double> kept(squares.data(), truncation.count(values));
  if (!(kept.back() > surely_real_square(input, Origin::mean, context))) return std::nullopt;
  double inverses = 0;
  for (size_t k = 0; k < kept.size(); ++k) {
    const double next = k + 1 < squares.size() ? squares[k + 1] : 0;
    if (!(kept[k] - next > kLeastGap * kept.front())) return std::nullopt;
    inverses += 1 / kept[k];
  }
  // An error in a column of V meets a typical singular value, and is divided by its own.
  const double error =
      4 * kSingleRounding *
      std::sqrt(1 + sum_of(squares) / real(squares.size()) * inverses / real(kept.size()));
  if (error > kSingleTolerance / 4) return std::nullopt;
  Matrix vectors = covariance->matrix.rough_eigenvectors(kept, context);
  for (size_t k = 0; k < kept.size(); ++k) {
    for (double& entry : vectors.row(k)) entry /= values[k];
  }
  return Frame{as_input(multiply_in_single(columns, transposed(vectors), context)), nullptr,
               std::sqrt(sum_of(kept)) / ScaledReader(input, Origin::mean, context).scale(), error};
}

}  // namespace

bool FindFrame::suits(const CachedMatrix& input, const Context& context) const {
  return input.columns() >= kLeastColumnsForShortCuts && input.columns() + 1 < input.rows() &&
         (truncation.keeps_all() || (single && truncation.centres())) &&
         leaves_room(2 * real(input.rows() * input.columns() * sizeof(double)), context);
}

std::optional<Frame> FindFrame::compute(const CachedMatrix& input, const Context& context) const {
  auto frame = truncation.keeps_all() ? frame_of_all(input, single, context.step(0))
                                      : frame_of_leading(input, truncation, context.step(0));
  if (frame) context.advance(1);
  return frame;
}

std::optional<Frame> FindFrame::reorder(const std::shared_ptr<const std::optional<Frame>>& original,
                                        const CachedMatrix& shuffled, const Context& /*context*/) {
  std::optional<Frame> frame = *original;
  if (frame) {
    frame->columns =
        std::make_shared<CachedMatrix>(CachedMatrix::shuffle(frame->columns, shuffled.order()));
  }
  return frame;
}

}  // namespace similis
