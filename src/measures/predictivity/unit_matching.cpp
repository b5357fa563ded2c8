// The families that average correlations between units, over fixed or matched pairs.
#include <cmath>

#include "algorithms/transport.hpp"
#include "measures/column_match.hpp"
#include "measures/family.hpp"
#include "measures/predictivity/statistic.hpp"
#include "measures/predictivity/unit_correlations.hpp"

namespace similis {
namespace {

using UnitScore = double (*)(const Cell&, const Units&, const Units&, const Context&);

class CorrelationsOfUnits : public Measure {
 public:
  [[nodiscard]] Needs needs() const override { return Needs::covariance; }

  void reduce(const CachedMatrix& input, const SharedWork& /*shared*/,
              const Context& context) const override {
    units_of(input, context);
  }
};

class UnitMeasure final : public CorrelationsOfUnits {
 public:
  explicit UnitMeasure(UnitScore score) : score_(score) {}

  [[nodiscard]] Score score(const Cell& cell, const Context& context) const override {
    const Units x = varying_units(cell.x, context);
    return {std::clamp(score_(cell, x, varying_units(cell.y, context), context), -1.0, 1.0)};
  }

  [[nodiscard]] Cost cost(const PairShape& shape) const override { return shape.columns(0); }

 private:
  UnitScore score_;
};

template <UnitScore kScore>
std::unique_ptr<Measure> unit_measure(const ParsedName& /*parsed*/) {
  return std::make_unique<UnitMeasure>(kScore);
}

Matrix varying_correlations(const Units& x, const Units& y, const Context& context) {
  const Matrix all = correlations(x, y, context);
  const std::vector<size_t> rows = x.varying();
  const std::vector<size_t> columns = y.varying();
  return Matrix::of(rows.size(), columns.size(), context,
                    [&](size_t i, size_t j) { return all(rows[i], columns[j]); });
}

template <bool kMedian>
double same_units(const Cell& cell, const Units& x, const Units& y, const Context& context) {
  const size_t p = x.varies.size();
  if (p != y.varies.size())
    throw Undefined(concat("it pairs columns, but there are ", p, " and ", y.varies.size(),
                           "; see hard_correlation_match"));
  std::vector<double> products(p);
  fold_columns<1>(
      *x.columns->reader(), context,
      [&](Block block, const double* values, double* sums) {
        std::array<double, kBlockRows * kBlockColumns> others;
        y.columns->reader()->read(block, others.data(), kBlockColumns);
        for (size_t i = 0; i < block.rows.size * kBlockColumns; i += kBlockColumns) {
          for (size_t j = 0; j < block.columns.size; ++j) sums[j] += values[i + j] * others[i + j];
        }
      },
      [&](Range columns, const double* sums) {
        add_scaled({sums, columns.size}, 1, std::span(products).subspan(columns.begin));
      });
  for (size_t j = 0; j < p; ++j)
    products[j] = x.varies[j] && y.varies[j] ? std::clamp(products[j], -1.0, 1.0) : kNaN;
  cell.show("targets", "the correlation of each pair of columns; NaN if one is constant", products);
  const double value = average(std::move(products), kMedian);
  if (std::isnan(value)) throw Undefined("every pair of columns has a constant one");
  return value;
}

double mean_of_all_pairs(const Cell& /*cell*/, const Units& x, const Units& y,
                         const Context& context) {
  const auto mean_column = [&](const Units& units) {
    const ScaledReader scaled(*units.columns, Origin::zero, context);
    const double weight = 1 / (scaled.scale() * real(units.varying().size()));
    Buffer<double> means(context.budget(), scaled.rows(), 0.0);
    scaled.sweep({0, scaled.columns()}, context,
                 [&](Block block, const double* values, simd::Extent extent) {
                   for (size_t i = 0; i < extent.rows; ++i)
                     means[block.rows.begin + i] +=
                         weight * sum_of({values + i * extent.stride, extent.columns});
                 });
    return means;
  };
  return dot(mean_column(x), mean_column(y));
}

double median_of_all_pairs(const Cell& /*cell*/, const Units& x, const Units& y,
                           const Context& context) {
  const Matrix all = varying_correlations(x, y, context);
  return average({all.begin(), all.end()}, true);
}

double hard_match(const Cell& cell, const Units& x, const Units& y, const Context& context) {
  const ColumnMatch match = match_columns(*x.columns, *y.columns, Origin::zero, cell, context);
  return match.cosine.value * match.x_norm * match.y_norm /
         real(std::min(x.varies.size(), y.varies.size()));
}

double best_matches_both_ways(const Cell& cell, const Units& x, const Units& y,
                              const Context& context) {
  const auto [of_x, of_y] = best_matches(x, y, false, context);
  cell.show("matching", "for each column of X, the column of Y that correlates best with it",
            of_x.partners);
  cell.show("reverse_matching", "the same for each column of Y", of_y.partners);
  return (average(of_x.correlations, false) + average(of_y.correlations, false)) / 2;
}

enum class MatchReport { total, mean, one_minus_cost };

class SoftMatching final : public CorrelationsOfUnits {
 public:
  explicit SoftMatching(const ParsedName& parsed)
      : mass_(parsed.number("mass")), report_(parsed.choice<MatchReport>("report")) {}

  [[nodiscard]] Cost cost(const PairShape& shape) const override { return shape.columns(2); }

  [[nodiscard]] Score score(const Cell& cell, const Context& context) const override {
    const Units x = varying_units(cell.x, context);
    const Units y = varying_units(cell.y, context);
    const Matrix gains = varying_correlations(x, y, context);
    const std::vector<Shipment> plan = best_partial_transport(gains, mass_, context);
    if (cell.wants_details()) {
      const std::vector<size_t> rows = x.varying();
      const std::vector<size_t> columns = y.varying();
      Matrix masses(x.varies.size(), y.varies.size(), context);
      for (const Shipment& one : plan)
        masses(rows[one.row], columns[one.column]) = mass_ * one.mass;
      cell.show("plan", "the mass F between each column of X and each of Y", masses);
    }
    double mean = 0;
    for (const Shipment& one : plan) mean += one.mass * gains(one.row, one.column);
    return {reported(std::clamp(mean, -1.0, 1.0))};
  }

  /// The value, if the matched mass has this mean correlation.
  [[nodiscard]] double reported(double mean) const {
    if (report_ == MatchReport::mean) return mean;
    return report_ == MatchReport::total ? mass_ * mean : 1 - mass_ * (1 - mean);
  }

 private:
  double mass_;
  MatchReport report_;
};

Traits unit_traits(const ParsedName& /*parsed*/) {
  return {
      .low = -1, .high = 1, .invariances = kTranslation | kScale | kColumnScales | kColumnOrder};
}

}  // namespace

Family correlation_family() {
  return {
      {.form = {"correlation",
                "Mean correlation between units",
                {Token::choice(
                     "pairs", {{"same", "column j of X with column j of Y; undefined unless p = q"},
                               {"all", "every column of X with every column of Y"}}),
                 Token::choice("targets", {{"mean", "the mean over pairs"},
                                           {"median", "the median over pairs"}})}},
       .formula = "the mean of Rⱼⱼ, with R the p × q Pearson correlations between the columns of X "
                  "and of Y",
       .equations = {{R"(\frac{1}{p} \sum_j R_{jj})",
                      "Entry $(i, j)$ of $R$ is Pearson's correlation between column $i$ of $X$ "
                      "and column $j$ of $Y$."}},
       .notes = "By default it pairs the columns in order, so it suits inputs whose columns are "
                "the same units. Pairs with a constant column are left out. With pairs=all, an "
                "input does not score 1 against itself. Only the median of all pairs needs the "
                "whole of R in memory.",
       .source = "Hasson, Nir, Levy, Fuhrmann and Malach (2004)",
       .aliases = {{"isc", "correlation"}},
       .examples = {"correlation", "correlation-pairs=all"},
       .traits =
           [](const ParsedName& parsed) {
             Traits traits = unit_traits(parsed);
             if (parsed.is_default("pairs")) traits.invariances &= ~kColumnOrder;
             return traits;
           }},
      [](const ParsedName& parsed) -> std::unique_ptr<Measure> {
        const bool mean = parsed.is_default("targets");
        if (parsed.is_default("pairs"))
          return std::make_unique<UnitMeasure>(mean ? same_units<false> : same_units<true>);
        return std::make_unique<UnitMeasure>(mean ? mean_of_all_pairs : median_of_all_pairs);
      }};
}

Family hard_correlation_match_family() {
  return {
      {.form = {"hard_correlation_match", "Mean correlation of units that are matched one to one"},
       .formula = "the largest mean of min(p, q) correlations between columns of X and of Y that "
                  "uses no column twice",
       .equations = {{R"(\max_M \frac{1}{\min(p, q)} \sum_{(i, j) \in M} R_{ij})",
                      "$R$ holds the correlations between the columns of $X$ and those of "
                      R"($Y$. $M$ runs over the sets of $\min(p, q)$ pairs that use no column )"
                      "twice."}},
       .notes = "A constant column counts as having correlation 0. With more columns than rows, "
                "some columns match by chance, which raises the score. It takes as long as "
                "permutation_metric.",
       .source = "Li, Yosinski, Clune, Lipson and Hopcroft (2016)",
       .examples = {"hard_correlation_match"},
       .traits = unit_traits},
      unit_measure<hard_match>};
}

Family soft_correlation_match_family() {
  return {
      {.form = {"soft_correlation_match", "Mean correlation of each unit with its best match"},
       .formula = "½ (the mean of the row maxima + the mean of the column maxima) of the "
                  "correlations between columns of X and of Y",
       .equations = {{R"(\frac{1}{2p} \sum_i \max_j R_{ij} + \frac{1}{2q} \sum_j \max_i R_{ij})",
                      "$R$ holds the correlations between the columns of $X$ and those of $Y$. A "
                      "column may be the best match of several others."}},
       .notes = "A constant column counts as having correlation 0. With more columns than rows, "
                "some columns match by chance, which raises the score. Each pair costs one p × q "
                "matrix product, computed a strip at a time.",
       .source = "Li, Yosinski, Clune, Lipson and Hopcroft (2016)",
       .examples = {"soft_correlation_match"},
       .traits = unit_traits},
      unit_measure<best_matches_both_ways>};
}

Family soft_matching_family() {
  const Token mass = Token::number("mass", "the share m of the units that is matched")
                         .above(0)
                         .at_most(1)
                         .by_default("1");
  const Token report = Token::choice(
      "report", {{MatchReport::total, "total", "T, in which unmatched units count as 0"},
                 {MatchReport::mean, "mean", "T/m, the mean over the matched units"},
                 {MatchReport::one_minus_cost, "one_minus_cost",
                  "1 − m + T, in which unmatched units count as 1"}});
  return {
      {.form = {"soft_matching",
                "Mean correlation of units under exact optimal transport",
                {mass, report},
                [](ParsedName& parsed) {
                  if (parsed.is_default("mass")) parsed.reset("report");
                }},
       .formula = "T = the largest Σ FᵢⱼRᵢⱼ over F ≥ 0 with row sums ≤ 1/p, column sums ≤ 1/q and "
                  "total m, with R the correlations between columns",
       .equations = {{R"(T = \max_F \sum_{i, j} F_{ij} R_{ij})",
                      "$R$ holds the correlations between the columns of $X$ and those of $Y$. "
                      "Entry $(i, j)$ of $F$ is how much of column $i$ is matched with column $j$, "
                      "and is not negative."},
                     {R"(\sum_j F_{ij} \le \frac{1}{p}, \qquad \sum_i F_{ij} \le \frac{1}{q}, )"
                      R"(\qquad \sum_{i, j} F_{ij} = m)",
                      "No column is used more than once in all, and the token `mass` sets the "
                      "share $m$ that is matched."}},
       .notes = "A unit may be split among several partners, so inputs of different widths can be "
                "matched in full. Constant columns are removed first. For m = 1, √(2 − 2T) is a "
                "metric, and with p = q the score equals hard_correlation_match. A smaller m "
                "leaves out the units that match worst. Each pair costs a p × q matrix product and "
                "an exact search by the network simplex method.",
       .source = "Khosla and Williams (2024); partial: Kapoor, Williams and Khosla (2026)",
       .examples = {"soft_matching", "soft_matching-mass=0.5",
                    "soft_matching-mass=0.8-report=mean"},
       .traits =
           [](const ParsedName& parsed) {
             Traits traits = unit_traits(parsed);
             traits.low = SoftMatching(parsed).reported(-1);
             traits.high = SoftMatching(parsed).reported(1);
             return traits;
           }},
      construct<SoftMatching>};
}

}  // namespace similis
