// Whether each row has the same cosines with its neighbours in both inputs.
#include <cmath>

#include "algorithms/rounding.hpp"
#include "measures/neighbours/neighbour_measure.hpp"

namespace similis {
namespace {

/// One row's cosines, or cosine distances, with some others.
class CosineProfile {
 public:
  CosineProfile(const CachedMatrix& input, bool distances, const Context& context)
      : input_(input),
        distances_(distances),
        norms_(nonzero_row_norms(input, context)),
        products_(input, context) {}

  /// Of length 1. Throws Undefined.
  const std::vector<double>& of(size_t row, const std::vector<std::uint32_t>& others) {
    constexpr double kRounding = 1e-14;
    profile_.clear();
    products_.select(row);
    for (const std::uint32_t j : others) {
      const double cosine = products_.with(j) / std::sqrt((*norms_)[row] * (*norms_)[j]);
      profile_.push_back(!distances_ ? cosine : 1 - cosine < kRounding ? 0 : 1 - cosine);
    }
    const double length = std::sqrt(squared_norm(profile_));
    if (length <= (distances_ ? 0 : sum_rounding(input_.columns()))) {
      throw Undefined(concat("row ", row, " is ", distances_ ? "parallel" : "orthogonal",
                             " to all its neighbours"),
                      &input_);
    }
    for (double& entry : profile_) entry /= length;
    return profile_;
  }

 private:
  const CachedMatrix& input_;
  bool distances_;
  std::shared_ptr<const Buffer<double>> norms_;
  RowProducts products_;
  std::vector<double> profile_;
};

class SecondOrderCosine final : public NeighbourMeasure {
 public:
  explicit SecondOrderCosine(const ParsedName& parsed)
      : NeighbourMeasure(parsed, Nearness::cosine), distances_(!parsed.is_default("profile")) {}

  [[nodiscard]] Score score(const Cell& cell, const Context& context) const override {
    const auto x = neighbours(cell.x, cell.shared, context);
    const auto y = neighbours(cell.y, cell.shared, context);
    const auto fill = [&](Range rows, double* terms) {
      CosineProfile u(cell.x, distances_, context);
      CosineProfile v(cell.y, distances_, context);
      ListPositions in_x(k());
      std::vector<std::uint32_t> either;
      for (size_t i = rows.begin; i < rows.end(); ++i) {
        in_x.assign(x->of(i, k()));
        either.assign(x->of(i, k()).begin(), x->of(i, k()).end());
        std::ranges::copy_if(y->of(i, k()), std::back_inserter(either),
                             [&](std::uint32_t j) { return in_x.of(j) == 0; });
        const std::vector<double>& first = u.of(i, either);
        *terms++ = std::clamp(dot(first, v.of(i, either)), -1.0, 1.0);
      }
    };
    return checked_for_ties(mean_over_rows(cell, fill, context), cell, context);
  }

 private:
  bool distances_;
};

}  // namespace

Family second_order_cosine_similarity_family() {
  return {
      {.form = {"second_order_cosine_similarity",
                "Cosine between each row's two profiles of cosines with its neighbours",
                {topk_token("10", false),
                 Token::choice("profile",
                               {{"similarity", "the profiles hold cosines"},
                                {"distance", "the profiles hold one minus the cosines"}})}},
       .formula = "the mean over i of cos(u, v), with uⱼ = cos(xᵢ, xⱼ) and vⱼ = cos(yᵢ, yⱼ) "
                  "over the j among row i's k nearest in X or in Y",
       .equations =
           {{R"(\frac{1}{n} \sum_i \cos(u_i, v_i))",
             "$u_i$ and $v_i$ are the profiles of row $i$ in $X$ and in $Y$."},
            {R"(u_{ij} = \cos(x_i, x_j), \qquad v_{ij} = \cos(y_i, y_j))",
             "$j$ runs over the rows that are among the $k$ nearest to row $i$ in either input."}},
       .notes = "Neighbours are found as in mutual_knn-neighbors=cosine. The score is undefined if "
                "a row or a profile is zero.",
       .source = "Hamilton, Leskovec and Jurafsky (2016b)",
       .examples = {"second_order_cosine_similarity",
                    "second_order_cosine_similarity-topk=3-profile=distance"},
       .traits =
           [](const ParsedName& parsed) {
             return Traits{.low = parsed.is_default("profile") ? -1.0 : 0.0,
                           .high = 1,
                           .invariances = invariances_of(Nearness::cosine)};
           }},
      construct<SecondOrderCosine>};
}

}  // namespace similis
