#include "representation/row_summary.hpp"

#include <cmath>

#include "linalg/lapack.hpp"

namespace similis {
namespace {

constexpr size_t kRowsAtOnce = 1024;

size_t features_of(const RowSummary& summary) { return summary.x_columns + summary.y_columns; }
size_t width_of(const RowSummary& summary) { return features_of(summary) + 2; }

Range side_of(const RowSummary& summary, size_t side) {
  return side == 0 ? Range{0, summary.x_columns} : Range{summary.x_columns, summary.y_columns};
}

/// A column of R.
template <class Summary>
auto column_of(Summary& summary, size_t j) {
  return std::span(&summary.triangle[j * width_of(summary)], width_of(summary));
}

/// Measures the squared distances from the mean plus `shift`. That is linear in the centred rows.
void move_centre(RowSummary& summary, std::span<const double> shift) {
  for (const size_t side : {0, 1}) {
    const Range columns = side_of(summary, side);
    const size_t distances = features_of(summary) + side;
    for (size_t j = columns.begin; j < columns.end(); ++j) {
      add_scaled(column_of(summary, j), -2 * shift[j], column_of(summary, distances));
      summary.mean[distances] += shift[j] * shift[j];
    }
  }
}

/// From the summary's mean to that of it and `count` further rows of mean `other`.
std::vector<double> shift_towards(const RowSummary& summary, std::span<const double> other,
                                  size_t count) {
  std::vector<double> shift(features_of(summary));
  for (size_t j = 0; j < shift.size(); ++j)
    shift[j] = (other[j] - summary.mean[j]) * real(count) / real(summary.count + count);
  return shift;
}

/// `centred` has a column for each row about `mean`, and a spare one for the gap between the means.
void take_in(RowSummary& summary, Matrix centred, std::span<const double> mean, size_t count) {
  const double share = real(count) / real(summary.count + count);
  for (size_t j = 0; j < centred.rows(); ++j) {
    const double gap = mean[j] - summary.mean[j];
    centred(j, centred.columns() - 1) = gap * std::sqrt(real(summary.count) * share);
    summary.mean[j] += gap * share;
  }
  extend_qr(summary.triangle.data(),
            {centred.begin(), centred.rows(), centred.columns(), centred.columns()});
  summary.count += count;
}

void add_chunk(RowSummary& summary, const std::array<const BlockReader*, 2>& sides, Range rows,
               const Context& context) {
  const size_t features = features_of(summary);
  Matrix columns(width_of(summary), rows.size + 1, context);
  for (const size_t side : {0, 1}) {
    transpose(unowned(*sides.at(side)))
        ->read({{0, sides.at(side)->columns()}, rows}, &columns(side_of(summary, side).begin, 0),
               columns.columns());
  }
  if (summary.count == 0) {
    for (size_t j = 0; j < features; ++j) summary.origin[j] = columns(j, 0);
  }
  std::vector<double> mean(width_of(summary));
  const auto own = [&](size_t j) { return columns.row(j).first(rows.size); };
  const auto centre = [&](size_t j) {
    for (double& value : own(j)) value -= summary.origin[j];
    mean[j] = sum_of(own(j)) / real(rows.size);
    for (double& value : own(j)) value -= mean[j];
  };
  for (size_t j = 0; j < features; ++j) centre(j);
  const std::vector<double> shift = shift_towards(summary, mean, rows.size);
  for (size_t j = 0; j < features; ++j) {
    const double offset = mean[j] - summary.mean[j] - shift[j];
    const std::span<double> distances = own(features + (j < summary.x_columns ? 0 : 1));
    for (size_t i = 0; i < rows.size; ++i)
      distances[i] += (columns(j, i) + offset) * (columns(j, i) + offset);
  }
  centre(features);
  centre(features + 1);
  move_centre(summary, shift);
  take_in(summary, std::move(columns), mean, rows.size);
}

}  // namespace

void add_rows(RowSummary& summary, const BlockReader& x, const BlockReader& y,
              const Context& context) {
  if (summary.count == 0) {
    const size_t width = x.columns() + y.columns() + 2;
    context.require(real(width) * real(width + kRowsAtOnce) * sizeof(double));
    summary = {x.columns(),
               y.columns(),
               0,
               std::vector<double>(width),
               std::vector<double>(width),
               std::vector<double>(width * width)};
  }
  const Range all{0, x.rows()};
  for (size_t piece = 0; piece < all.pieces(kRowsAtOnce); ++piece) {
    context.checkpoint();
    add_chunk(summary, {&x, &y}, all.piece(piece, kRowsAtOnce), context);
    context.advance(1 / real(all.pieces(kRowsAtOnce)));
  }
}

void merge_summaries(RowSummary& summary, RowSummary other, const Context& context) {
  if (other.count == 0) return;
  if (summary.count == 0) return std::swap(summary, other);
  const size_t width = width_of(summary);
  for (size_t j = 0; j < width; ++j) other.mean[j] += other.origin[j] - summary.origin[j];
  Matrix rows(width, width + 1, context);
  move_centre(other, shift_towards(other, summary.mean, summary.count));
  move_centre(summary, shift_towards(summary, other.mean, other.count));
  for (size_t j = 0; j < width; ++j) std::ranges::copy(column_of(other, j), rows.row(j).begin());
  take_in(summary, std::move(rows), other.mean, other.count);
}

StandIns stand_ins(const std::shared_ptr<const RowSummary>& shared, Origin origin,
                   const Context& context) {
  const RowSummary& summary = *shared;
  // R with a row of zeros below it, under the reflection that takes that row's axis to the ones.
  const size_t features = features_of(summary);
  const double root = std::sqrt(real(features + 1));
  const auto stand_in = [&](size_t side) {
    const Range columns = side_of(summary, side);
    std::vector<double> offsets;
    std::vector<double> sums;
    double norm = 0;
    for (size_t j = columns.begin; j < columns.end(); ++j) {
      sums.push_back(sum_of(column_of(summary, j)));
      for (const double entry : column_of(summary, j).first(j + 1)) norm = std::hypot(norm, entry);
      const double along_ones =
          std::sqrt(real(summary.count)) * (summary.origin[j] + summary.mean[j]);
      norm = std::hypot(norm, along_ones);
      offsets.push_back(origin == Origin::zero ? along_ones / root : 0);
    }
    Matrix rows = Matrix::of(features + 1, columns.size, context, [&](size_t i, size_t j) {
      return offsets[j] + (i == features ? sums[j] / root
                                         : column_of(summary, columns.begin + j)[i] -
                                               sums[j] / (root * (root - 1)));
    });
    return std::make_shared<const CachedMatrix>(
        CachedMatrix::stand_in(own_matrix(std::move(rows)), {summary.count, norm, shared, side}));
  };
  return {stand_in(0), stand_in(1)};
}

double kernel_trace(const RowSummary& summary, size_t side) {
  return real(summary.count) * summary.mean[features_of(summary) + side];
}

KernelMoments::KernelMoments(const RowSummary& summary, size_t first, size_t second,
                             const Context& context) {
  const size_t width = width_of(summary);
  const auto block = [&](size_t side) {
    const Range columns = side_of(summary, side);
    return Dense<const double>{&summary.triangle[columns.begin * width], columns.size, width,
                               width};
  };
  const double a = kernel_trace(summary, first);
  const double b = kernel_trace(summary, second);
  Matrix cross = multiply(block(first), transposed(block(second)), context);
  for (double& entry : cross) entry /= std::sqrt(a) * std::sqrt(b);
  product = squared_norm(cross);
  // The summary holds each diagonal as a centred column; its mean is 1/n.
  const auto left = column_of(summary, features_of(summary) + first);
  const auto right = column_of(summary, features_of(summary) + second);
  diagonals = 1 / real(summary.count);
  for (size_t i = 0; i < width; ++i) diagonals += (left[i] / a) * (right[i] / b);
}

}  // namespace similis
