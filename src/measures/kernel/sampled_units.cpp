// A linear HSIC is a sum over pairs of columns. Those that pair a unit with itself are too many in
// a sample of units, so they are taken out of the cosine that hsic=song gives.
#include "measures/kernel/sampled_units.hpp"

#include <cmath>

#include "kernels/kernel_angle_work.hpp"
#include "representation/scaled_reader.hpp"

namespace similis {
namespace {

const KernelAngleRequest kUnbiasedSums{{}, Estimator::song, Divisor::one};

/// What is left without the columns' own terms can be a small share, so float32 will not do.
class PreciseAngles {
 public:
  void run(const Grid& grid, const Context& context) {
    Options precise = context.options();
    precise.precision = Precision::float64;
    work_.want(kUnbiasedSums, kValue);
    work_.run(grid, context.with(precise));
  }

  [[nodiscard]] const KernelAngle& of(size_t pair) const { return work_.get(kUnbiasedSums, pair); }

 private:
  KernelAngleWork work_;
};

/// Song's HSIC of each column of X with the same column of Y, without its divisor.
struct ColumnTerms {
  double total = 0;
  double magnitude = 0;  ///< of the sums whose differences gave the total
  double log_unit = 0;   ///< of both

  /// As a share of the HSIC that has this logarithm.
  [[nodiscard]] double share(double value, double log_whole) const {
    return value * std::exp(log_unit - log_whole);
  }
};

ColumnTerms column_terms(const CachedMatrix& x, const CachedMatrix& y, const Context& context) {
  const ScaledReader left(x, Origin::mean, context);
  const ScaledReader right(y, Origin::mean, context);
  // For each column: Σab, Σa²b², Σa² and Σb².
  Matrix sums(4, x.columns(), context);
  fold_columns<4>(
      left, context,
      [&](Block block, const double* values, double* partial) {
        std::array<double, kBlockRows * kBlockColumns> others;
        if (&x != &y) right.read(block, others.data(), kBlockColumns);
        for (size_t i = 0; i < block.rows.size * kBlockColumns; i += kBlockColumns) {
          const double* a = values + i;
          const double* b = &x == &y ? a : &others[i];
          for (size_t j = 0; j < block.columns.size; ++j) {
            partial[j] += a[j] * b[j];
            partial[kBlockColumns + j] += (a[j] * b[j]) * (a[j] * b[j]);
            partial[2 * kBlockColumns + j] += a[j] * a[j];
            partial[3 * kBlockColumns + j] += b[j] * b[j];
          }
        }
      },
      [&](Range columns, const double* partial) {
        for (size_t k = 0; k < sums.rows(); ++k)
          add_scaled({partial + k * kBlockColumns, columns.size}, 1,
                     sums.row(k).subspan(columns.begin));
      });
  const double n = real(x.rows());
  const double positive =
      squared_norm(sums.row(0)) + dot(sums.row(2), sums.row(3)) / ((n - 1) * (n - 2));
  return {positive - sum_of(sums.row(1)) * n / (n - 2), positive,
          -2 * (std::log(left.scale()) + std::log(right.scale()))};
}

struct OwnColumnTerms {
  [[nodiscard]] static ColumnTerms compute(const CachedMatrix& input, const Context& context) {
    return column_terms(input, input, context);
  }
  [[nodiscard]] static ColumnTerms reorder(const std::shared_ptr<const ColumnTerms>& original,
                                           const CachedMatrix& /*shuffled*/,
                                           const Context& /*context*/) {
    return *original;
  }
  bool operator==(const OwnColumnTerms&) const = default;
};

/// The share of an input's own HSIC that comes from pairs of different columns.
double share_across_columns(const CachedMatrix& input, KernelAngle::Side side,
                            const Context& context) {
  if (input.columns() < 2) throw Undefined("hsic=chun needs at least 2 columns", &input);
  const auto own = input.get(OwnColumnTerms{}, context);
  const double share = 1 - own->share(own->total, 2 * side.log_norm);
  if (share > 1e-10 + 1e-12 * own->share(own->magnitude, 2 * side.log_norm)) return share;
  throw Undefined(
      "its columns share no more variance than chance gives, so the estimate of its population's "
      "own HSIC is not positive; record more rows or units, or use hsic=song",
      &input);
}

class SampledUnitsCka final : public Measure {
 public:
  explicit SampledUnitsCka(bool same_units) : same_units_(same_units) {}

  [[nodiscard]] RowWeight row_weight() const override { return RowWeight::variance; }

  [[nodiscard]] Cost cost(const PairShape& shape) const override {
    const Cost tiles = shape.tiles(2 * sizeof(double));
    if (!prefers_features(shape.call.grid, {}, {}, shape.call.context)) return tiles;
    return {shape.columns(0).route, tiles.bytes, feature_cost(shape.alone)};
  }

  void plan(SharedWork& shared) const override { shared.join<PreciseAngles>(); }

  [[nodiscard]] Score score(const Cell& cell, const Context& context) const override {
    const double p = real(cell.x.columns());
    const double q = real(cell.y.columns());
    if (same_units_ && p != q)
      throw Undefined(concat("same_units pairs columns, but there are ", cell.x.columns(), " and ",
                             cell.y.columns()));
    const KernelAngle& angle = cell.shared.get<PreciseAngles>().of(cell.pair);
    require_direction(angle, Estimator::song, cell.x, cell.y);
    const double x_share = share_across_columns(cell.x, angle.x, context);
    const double y_share = share_across_columns(cell.y, angle.y, context);
    cell.show("uncorrected", "the score of hsic=song", std::array{angle.cosine.value});
    cell.show("shared",
              "for X and for Y, the share of its own HSIC that comes from pairs of different "
              "columns; the smaller it is, the larger and the less certain the correction",
              std::array{x_share, y_share});
    const double norm = std::sqrt(x_share * y_share);
    if (!same_units_) return {angle.cosine.value * std::sqrt((1 - 1 / p) * (1 - 1 / q)) / norm};
    const ColumnTerms paired = column_terms(cell.x, cell.y, context);
    return {(angle.cosine.value - paired.share(paired.total, angle.x.log_norm + angle.y.log_norm)) /
            norm};
  }

 private:
  bool same_units_;
};

}  // namespace

std::unique_ptr<Measure> cka_of_sampled_units(bool same_units) {
  return std::make_unique<SampledUnitsCka>(same_units);
}

}  // namespace similis
