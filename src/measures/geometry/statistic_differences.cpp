// Differences of one number that describes each input by itself.
#include <cmath>
#include <tuple>

#include "measures/family.hpp"
#include "representation/tile_reader.hpp"

namespace similis {
namespace {

/// The sum of two parts, which are subtracted separately so that a large one hides no digits.
struct Statistic {
  double small;
  double large = 0;
};

/// The mean of the rows, scaled as ScaledReader does from Origin::zero.
Buffer<double> mean_row(const CachedMatrix& input, const Context& context) {
  const auto summary = input.get(SummariseColumns{}, context);
  const double scale = ScaledReader(input, Origin::zero, context).scale();
  Buffer<double> mean(context.budget(), input.columns());
  for (size_t j = 0; j < mean.size(); ++j)
    mean[j] = (summary->first[j] + summary->means[j]) * scale;
  return mean;
}

struct Magnitude {
  explicit Magnitude(const ParsedName& /*parsed*/) {}
  [[nodiscard]] static Statistic compute(const CachedMatrix& input, const Context& context) {
    return {std::sqrt(squared_norm(mean_row(input, context))) /
            ScaledReader(input, Origin::zero, context).scale() / input.inflation()};
  }
  bool operator==(const Magnitude&) const = default;
};

struct Concentricity {
  explicit Concentricity(const ParsedName& /*parsed*/) {}
  [[nodiscard]] static Statistic compute(const CachedMatrix& input, const Context& context) {
    const auto norms = nonzero_row_norms(input, context);
    const Buffer<double> mean = mean_row(input, context);
    Buffer<double> products(context.budget(), input.rows(), 0.0);
    ScaledReader(input, Origin::zero, context)
        .sweep({0, input.columns()}, context,
               [&](Block block, const double* values, simd::Extent extent) {
                 for (size_t i = 0; i < extent.rows; ++i) {
                   products[block.rows.begin + i] +=
                       dot({values + i * extent.stride, extent.columns},
                           {&mean[block.columns.begin], extent.columns});
                 }
               });
    double lengths = 0;
    for (size_t i = 0; i < input.rows(); ++i) {
      lengths += std::sqrt((*norms)[i]);
      products[i] /= std::sqrt((*norms)[i]);
    }
    const double length = std::sqrt(squared_norm(mean)) * real(input.rows());
    if (length <= 1e-12 * lengths) throw Undefined("its mean row is 0, as after centring", &input);
    return {std::clamp(sum_of(products) / length, -1.0, 1.0)};
  }
  bool operator==(const Concentricity&) const = default;
};

struct Uniformity {
  explicit Uniformity(const ParsedName& parsed) : t(parsed.number("t")) {}
  [[nodiscard]] Statistic compute(const CachedMatrix& input, const Context& outer) const {
    const CachedMatrix transient = input.over(input.reader());
    const Gram<double> gram(transient, {Origin::mean},
                            Gram<double>::storage_for_one_pass(input, outer), outer.step(0));
    const Tiling tiling(input.rows(), kTileSide);
    const Context context = outer.with_scratch(TileReader<double>::bytes_per_thread(gram, tiling));
    TileReader<double> reader(gram, tiling, true, context);
    const simd::EntryMap map{.slope = -std::min(t / gram.scale() / gram.scale(), 1e290),
                             .curve = simd::Curve::exp};
    double total = 0;
    context.reduce<double>(
        tiling.count(), 1,
        [&](size_t index, double* part, size_t slot) {
          const Tile tile = tiling[index];
          double* values = reader.read(tile, slot);
          std::array<double, kTileSide> row_sums{};
          std::array<double, kTileSide> column_sums{};
          simd::typed<double>().map_entries(values, tile.shape(), map, values, row_sums.data(),
                                            column_sums.data());
          *part = sum_of(row_sums);
          context.advance(1 / real(tiling.count()));
        },
        [&](size_t, const double* part) { total += *part; });
    return {std::log1p(2 * total / real(input.rows())), -std::log(real(input.rows()))};
  }
  bool operator==(const Uniformity&) const = default;

  double t;
};

template <class Reduction>
class StatisticDifference final : public Measure {
 public:
  explicit StatisticDifference(const ParsedName& parsed) : reduction_(parsed) {}

  [[nodiscard]] Needs needs() const override {
    return std::is_same_v<Reduction, Magnitude> ? Needs::covariance_and_means : Needs::rows;
  }

  [[nodiscard]] bool pairs_rows() const override { return false; }

  [[nodiscard]] Cost cost(const PairShape& shape) const override {
    return std::is_same_v<Reduction, Uniformity> ? shape.tiles(0) : shape.one_pass();
  }

  void reduce(const CachedMatrix& input, const SharedWork& /*shared*/,
              const Context& context) const override {
    std::ignore = input.get(reduction_, context);
  }

  [[nodiscard]] Score score(const Cell& cell, const Context& context) const override {
    const Statistic x = *cell.x.get(reduction_, context);
    const Statistic y = *cell.y.get(reduction_, context);
    cell.show("statistics", "f(X) and f(Y)", std::array{x.small + x.large, y.small + y.large});
    return {std::abs((x.small - y.small) + (x.large - y.large))};
  }

 private:
  Reduction reduction_;
};

template <unsigned kInvariances>
Traits difference_traits(const ParsedName& /*parsed*/) {
  return {.low = 0, .closer = Direction::lower, .metric = true, .invariances = kInvariances};
}

}  // namespace

Family magnitude_difference_family() {
  return {{.form = {"magnitude_difference", "Difference in the length of the mean row"},
           .formula = "|f(X) − f(Y)|, with f the length of the mean row",
           .equations = {{R"(\lvert f(X) - f(Y) \rvert, \qquad f(X) = \lVert \mu \rVert)",
                          R"($\mu$ is the mean of the rows of $X$.)"}},
           .notes = "Each input is summed up in one number, so the two need not have the same "
                    "samples, or equally many. It costs one pass over each input.",
           .source = "Wang et al. (2020), as surveyed by Klabunde et al. (2023)",
           .examples = {"magnitude_difference"},
           .traits = difference_traits<kOrthogonalMaps>},
          construct<StatisticDifference<Magnitude>>};
}

Family concentricity_difference_family() {
  return {
      {.form = {"concentricity_difference",
                "Difference in how closely the rows point along their mean"},
       .formula = "|f(X) − f(Y)|, with f the mean cosine between a row and the mean row",
       .equations = {{R"(\lvert f(X) - f(Y) \rvert, \qquad f(X) = \frac{1}{n} \sum_i \cos(x_i, )"
                      R"(\mu))",
                      R"($\mu$ is the mean of the rows of $X$.)"}},
       .notes = "Each input is summed up in one number, so the two need not have the same samples, "
                "or equally many. It is undefined if a row is zero, or if the mean row is zero, as "
                "it is after centring. It costs a few passes over each input.",
       .source = "Wang et al. (2020), as surveyed by Klabunde et al. (2023)",
       .examples = {"concentricity_difference"},
       .traits =
           [](const ParsedName& parsed) {
             Traits traits = difference_traits<kOrthogonalMaps | kScale>(parsed);
             traits.high = 2;
             return traits;
           }},
      construct<StatisticDifference<Concentricity>>};
}

Family uniformity_difference_family() {
  return {
      {.form =
           {"uniformity_difference",
            "Difference in how evenly the rows are spread",
            {Token::number("t", "the factor t on the squared distances").above(0).by_default("2")}},
       .formula =
           "|f(X) − f(Y)|, with f the logarithm of the mean of all n² values of exp(−t‖xᵢ − xⱼ‖²)",
       .equations = {{R"(\lvert f(X) - f(Y) \rvert)",
                      "$f$ is lower for an input whose rows are spread more widely."},
                     {R"(f(X) = \ln \left( \frac{1}{n^2} \sum_{i, j} e^{-t \lVert x_i - x_j )"
                      R"(\rVert^2} \right))",
                      "The sum includes each row paired with itself. The token `t` sets $t$."}},
       .notes = "Use it with prep=unit_rows: if all distances are large, f is −ln n for any input. "
                "Each input is summed up in one number, so the two need not have the same samples, "
                "or equally many. It costs O(n²p) time and little memory.",
       .source = "Wang and Isola (2020)",
       .examples = {"uniformity_difference-prep=unit_rows", "uniformity_difference-t=0.5"},
       .traits = difference_traits<kRigidMotions>},
      construct<StatisticDifference<Uniformity>>};
}

}  // namespace similis
