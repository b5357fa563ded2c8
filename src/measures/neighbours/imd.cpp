// The intrinsic multi-scale distance.
#include <cmath>
#include <tuple>

#include "measures/neighbours/heat_trace.hpp"
#include "measures/neighbours/neighbour_measure.hpp"
#include "measures/seed.hpp"

namespace similis {
namespace {

class Imd final : public NeighbourMeasure {
 public:
  explicit Imd(const ParsedName& parsed)
      : NeighbourMeasure(parsed, Nearness::euclidean),
        probes_(parsed.integer("probes")),
        seed_(static_cast<std::uint32_t>(parsed.integer("seed"))) {}

  [[nodiscard]] bool accepts(Kind /*kind*/) const override { return true; }
  [[nodiscard]] bool pairs_rows() const override { return false; }

  void reduce(const CachedMatrix& input, const SharedWork& shared,
              const Context& context) const override {
    std::ignore = trace(input, shared, context);
  }

  [[nodiscard]] Score score(const Cell& cell, const Context& context) const override {
    const auto x = trace(cell.x, cell.shared, context);
    const auto y = trace(cell.y, cell.shared, context);
    std::array<double, kHeatTimes> times{};
    double largest = 0;
    for (size_t s = 0; s < kHeatTimes; ++s) {
      const double t = times.at(s) = heat_time(s);
      largest = std::max(largest, std::exp(-2 * (t + 1 / t)) * std::abs(x.at(s) - y.at(s)));
    }
    cell.show("times", "the times t", times);
    cell.show("x_trace", "φ of X at each time", x);
    cell.show("y_trace", "φ of Y at each time", y);
    return {1e6 * largest};
  }

 private:
  [[nodiscard]] std::array<double, kHeatTimes> trace(const CachedMatrix& input,
                                                     const SharedWork& shared,
                                                     const Context& context) const {
    return *input.get(HeatTrace{k(), probes_, seed_, neighbours(input, shared, context).get()},
                      context);
  }

  size_t probes_;
  std::uint32_t seed_;
};

void normalise_imd(ParsedName& parsed) {
  if (parsed.has("probes") && !parsed.has("seed")) parsed.set("seed", "0");
  if (parsed.has("seed") && !parsed.has("probes"))
    parsed.reject("seed", "seed needs probes, as in probes=100; without it, imd is exact");
}

Traits imd_traits(const ParsedName& /*parsed*/) {
  return {.low = 0,
          .closer = Direction::lower,
          .metric = true,
          .invariances = invariances_of(Nearness::euclidean)};
}

}  // namespace

Family imd_family() {
  return {
      {.form = {"imd",
                "Intrinsic multi-scale distance: compares heat flow on the graphs of neighbours",
                {topk_token("5", false),
                 Token::integer("probes",
                                "estimate φ from this many vectors v of random signs, with an "
                                "error of up to 100/√(nv)")
                     .at_least(1)
                     .never_searched(),  // another implementation draws other vectors
                 seed_token("the seed of those random vectors; 0 if omitted")},
                normalise_imd},
       .formula = "10⁶ · the largest exp(−2(t + 1/t)) |φ_X(t) − φ_Y(t)| over 256 times from 0.1 to "
                  "10, with φ the mean of exp(−tλ) over the normalised Laplacian's eigenvalues",
       .equations =
           {{R"(10^6 \cdot \max_t e^{-2(t + 1/t)} \lvert \varphi_X(t) - \varphi_Y(t) )"
             R"(\rvert)",
             "$t$ runs over 256 times from 0.1 to 10, evenly spaced on a logarithmic scale."},
            {R"(\varphi(t) = \frac{1}{n} \sum_i e^{-t \lambda_i})",
             R"(The $\lambda_i$ are the eigenvalues of the normalised Laplacian of )"
             "the input's graph. If heat spreads along the graph's links, "
             R"($\varphi(t)$ is the share of it that is where it started after a time )"
             "$t$."}},
       .notes = "Each input becomes a graph, in which two rows are linked if either is among the "
                "other's k nearest by Euclidean distance. Only the shapes of the graphs are "
                "compared, so the inputs need not have the same samples, or equally many. Without "
                "probes= the value is exact, and costs O(n²k) time once the neighbours have been "
                "found as in mutual_knn.",
       .source = "Tsitsulin et al. (2020)",
       .examples = {"imd", "imd-topk=3-probes=20"},
       .traits = imd_traits},
      construct<Imd>};
}

}  // namespace similis
