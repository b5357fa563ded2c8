#include "measures/repeats/responses.hpp"

#include <limits>
#include <utility>

#include "linalg/svd.hpp"

namespace similis {
namespace {

void require_repeats(const CachedMatrix& input, const std::vector<Range>& stimuli) {
  const auto few = std::ranges::find_if(stimuli, [](Range repeats) { return repeats.size < 2; });
  if (few == stimuli.end()) return;
  throw Undefined(concat("every stimulus needs at least 2 repeats, but stimulus ",
                         few - stimuli.begin(), " (counted from 0) has ", few->size),
                  &input);
}

/// The SVD leaves the sign of each axis open. This takes the one that skews it to the right.
void orient_axes(Svd& svd) {
  std::vector<double> skews(svd.values.size());
  for (size_t i = 0; i < svd.left.rows(); ++i) {
    for (size_t k = 0; k < skews.size(); ++k)
      skews[k] += svd.left(i, k) * svd.left(i, k) * svd.left(i, k);
  }
  for (size_t k = 0; k < skews.size(); ++k) {
    if (skews[k] >= 0) continue;
    svd.values[k] = -svd.values[k];
    for (double& entry : svd.right.row(k)) entry = -entry;
  }
}

}  // namespace

Responses PrincipalResponses::compute(const CachedMatrix& input, const Context& context) {
  const std::vector<Range> stimuli = input.runs();
  require_repeats(input, stimuli);
  const ScaledReader scaled(input, Origin::zero, context);
  Svd svd = thin_svd(read_matrix(scaled, context), false, context);
  const double largest = svd.values.empty() ? 0 : svd.values.front();
  orient_axes(svd);
  Matrix coordinates = svd.left.weighted(svd.values, context);
  Matrix means(stimuli.size(), coordinates.columns(), context);
  for (size_t i = 0; i < stimuli.size(); ++i) {
    for (size_t row = stimuli[i].begin; row < stimuli[i].end(); ++row)
      add_scaled(coordinates.row(row), 1 / real(stimuli[i].size), means.row(i));
  }
  // An input of zeros leaves the shared scale to the other.
  return {std::move(coordinates), std::move(means), std::move(svd.right),
          largest > 0 ? scaled.scale() : std::numeric_limits<double>::max(), largest};
}

ResponsePair::ResponsePair(const Cell& cell, const Context& context)
    : cell_(cell),
      context_(context),
      inputs_{&cell.x, &cell.y},
      responses_{cell.x.get(PrincipalResponses{}, context),
                 cell.y.get(PrincipalResponses{}, context)},
      width_(std::max({responses(0).axes.rows(), responses(1).axes.rows(), size_t{1}})) {
  if (responses(0).largest * factor(0) >= responses(1).largest * factor(1)) return;
  std::swap(inputs_[0], inputs_[1]);
  std::swap(responses_[0], responses_[1]);
}

Cost ResponsePair::cost(const PairShape& shape) {
  Cost cost = shape.svds(true);
  cost.bytes =
      2 * (shape.n * std::max(shape.p, shape.q) + 2 * shape.n * width(shape)) * sizeof(double);
  return cost;
}

Matrix ResponsePair::in_frame(size_t side, const Matrix& rows) const {
  const double weight = factor(side);
  return Matrix::of(rows.rows(), width_, context_, [&](size_t i, size_t j) {
    return j < rows.columns() ? weight * rows(i, j) : 0;
  });
}

std::vector<Matrix> ResponsePair::guesses() const {
  std::vector<Matrix> starts;
  starts.push_back(polar_factor(multiply(transposed(in_frame(1, responses(1).means)),
                                         in_frame(0, responses(0).means), context_),
                                context_));
  starts.push_back(
      Matrix::of(width_, width_, context_, [](size_t i, size_t j) { return i == j ? 1.0 : 0.0; }));
  return starts;
}

void ResponsePair::show_rotation(const Matrix& rotation) const {
  if (!cell_.wants_details()) return;
  const size_t units = std::max(cell_.x.columns(), cell_.y.columns());
  const auto axes_of = [&](size_t side) {
    const Matrix& axes = responses(side).axes;
    return Matrix::of(width_, units, context_, [&](size_t k, size_t j) {
      return k < axes.rows() && j < axes.columns() ? axes(k, j) : 0;
    });
  };
  // The polar factor completes it where the responses leave it open.
  const Matrix whole = polar_factor(
      multiply(transposed(axes_of(1)), multiply(rotation, axes_of(0), context_), context_),
      context_);
  cell_.show("rotation",
             "the orthogonal Q that takes Y's responses to X's, as Y·Q, once both are "
             "padded with zeros to one width",
             inputs_[0] == &cell_.x ? whole.copy(context_) : whole.transpose(context_));
}

}  // namespace similis
