#include "representation/nearness.hpp"

#include <cmath>

#include "representation/row_rounding.hpp"

namespace similis {
namespace {

/// Rows of length 1. The nearest by cosine are the nearest of these by distance, which unlike a
/// cosine near 1 keeps its digits.
class Directions final : public BlockReader {
 public:
  Directions(const CachedMatrix& input, const Context& context)
      : BlockReader(input.rows(), input.columns()),
        scaled_(input, Origin::zero, context),
        factors_(nonzero_row_norms(input, context)->copy(context.budget())) {
    for (double& factor : factors_) factor = 1 / std::sqrt(factor);
  }

  void read(Block block, double* out, size_t stride) const override {
    scaled_.read(block, out, stride);
    for (size_t i = 0; i < block.rows.size; ++i, out += stride) {
      const double factor = factors_[block.rows.begin + i];
      for (size_t j = 0; j < block.columns.size; ++j) out[j] *= factor;
    }
  }

 private:
  ScaledReader scaled_;
  Buffer<double> factors_;
};

/// Strips meet each product twice, so a small matrix of them is kept.
Storage storage_for_strips(const CachedMatrix& input, const Context& context) {
  constexpr double kSmallBytes = 32e6;
  const double whole = Gram<double>::bytes(input, Storage::whole);
  return whole <= kSmallBytes && input.columns() >= 32 && context.affords(2 * whole)
             ? Storage::whole
             : Gram<double>::storage_for_one_pass(input, context);
}

}  // namespace

MeasuredRows::MeasuredRows(const CachedMatrix& input, Nearness nearness, const Context& context)
    : rows(input.over(input.reader())), nearness(nearness) {
  if (input.kind() == Kind::rdm) {
    // It is served as the products −D/2. Distances would clip its negative entries.
    this->nearness = Nearness::inner_product;
  } else if (nearness == Nearness::cosine && input.kind() == Kind::features) {
    rows = input.over(std::make_shared<Directions>(input, context));
    this->nearness = Nearness::euclidean;
  }
}

MeasuredProducts::MeasuredProducts(const CachedMatrix& input, const MeasuredRows& points,
                                   Storage storage, const Context& context)
    : gram(points.rows, {points.by_distances() ? Origin::first_row : Origin::zero}, storage,
           context.step(0)),
      rounding(rounding_of_rows(gram, points.by_distances(), context)) {
  if (points.nearness != Nearness::cosine) return;
  require_directions(gram.diagonal(), input);
  rounding = [](size_t) { return Rounding{.relative = 8 * kLastDigit}; };
}

Remoteness::Remoteness(const CachedMatrix& input, Nearness nearness, const Context& context)
    : points_(input, nearness, context),
      products_(input, points_, storage_for_strips(input, context), context) {}

void Remoteness::read(size_t strip, double* out, const Context& context) const {
  const size_t n = points_.rows.rows();
  const size_t step = stride(n);
  const Tiling tiling(n, kStripRows);
  const double sign = points_.by_distances() ? 1 : -1;
  TileReader<double> reader(products_.gram, tiling, points_.by_distances(), context);
  const Range own = Range{0, n}.piece(strip, kStripRows);
  for (size_t other = 0; other < tiling.strips(); ++other) {
    if (other % 16 == 15) context.checkpoint();
    // Only the tiles on and above the diagonal are served, and the others are their mirror images.
    const auto [first, second] = std::minmax(strip, other);
    const Tile tile = tiling[second * (second + 1) / 2 + first];
    double* keys = reader.read(tile, 0);
    if (points_.nearness == Nearness::cosine) to_cosines(tile, keys, products_.gram.diagonal());
    const auto put = [=](size_t i, size_t j, double key) {
      out[(i - own.begin) * step + j] = sign * key;
    };
    if (other >= strip) for_each_entry(tile, keys, put);
    if (other <= strip)
      for_each_entry(tile, keys, [=](size_t i, size_t j, double key) { put(j, i, key); });
  }
  for (size_t i = own.begin; i < own.end(); ++i, out += step) {
    out[i] = kInfinity;
    std::fill(out + n, out + step, kInfinity);
  }
}

void require_nearer_rows(const CachedMatrix& input, const Context& context) {
  if (input.get(SummariseColumns{}, context)->spread == 0)
    throw Undefined("all its rows are equal, so none is nearer than another", &input);
}

}  // namespace similis
