// The largest sets of units that nearly span each other.
#include <cmath>

#include "linalg/svd.hpp"
#include "measures/family.hpp"
#include "representation/components.hpp"
#include "representation/prep.hpp"
#include "representation/triangle.hpp"

namespace similis {
namespace {

/// The columns of both inputs, of length 1 or 0, as rows in as few coordinates as keep their
/// angles.
Matrix joint_units(const CachedMatrix& x, const CachedMatrix& y, const Context& context) {
  const std::vector<BlockReaderPtr> parts = {transpose(x.reader()), transpose(y.reader())};
  const size_t count = x.columns() + y.columns();
  if (x.rows() > 2 * count) return stacked_triangle(parts, context);
  Matrix units(count, x.rows(), context);
  parts[0]->read({{0, x.columns()}, {0, x.rows()}}, units.begin(), x.rows());
  parts[1]->read({{0, y.columns()}, {0, x.rows()}}, units.row(x.columns()).data(), x.rows());
  return units;
}

class MaxMatch final : public Measure {
 public:
  explicit MaxMatch(const ParsedName& parsed) : epsilon_(parsed.number("epsilon")) {}

  [[nodiscard]] RowWeight row_weight() const override { return RowWeight::bounded; }

  [[nodiscard]] Needs needs() const override { return Needs::covariance_and_means; }

  [[nodiscard]] bool uses_blas() const override { return true; }

  [[nodiscard]] Score score(const Cell& cell, const Context& context) const override {
    const std::array inputs = {apply_prep(unowned(cell.x), "unit_columns", context),
                               apply_prep(unowned(cell.y), "unit_columns", context)};
    const size_t p = cell.x.columns();
    std::array<std::vector<size_t>, 2> left;  // positions among the columns of both
    for (const size_t side : {0, 1}) {
      const auto summary = inputs.at(side)->get(SummariseColumns{}, context);
      for (size_t j = 0; j < summary->first.size(); ++j) {
        if (summary->first[j] != 0 || summary->spreads[j] > 0)
          left.at(side).push_back(side * p + j);
      }
    }
    const bool trivial = std::ranges::all_of(inputs, [&](const CachedMatrixPtr& input) {
      return input->columns() >= input->rows() &&
             input->get(Decompose{Origin::zero}, context)->values.size() == input->rows();
    });
    if (!trivial) {
      const Matrix units = joint_units(*inputs[0], *inputs[1], context);
      // Each side needs another look only after the other has lost a column.
      size_t side = 0;
      for (size_t looks = 0; prune(left.at(side), left.at(1 - side), units, context) || looks == 0;
           ++looks)
        side = 1 - side;
    }
    for (size_t& position : left[1]) position -= p;
    cell.show("x_units", "the columns of X that survive", left[0]);
    cell.show("y_units", "the columns of Y that survive", left[1]);
    return Score::fixed_by_rank(real(left[0].size() + left[1].size()) / real(p + cell.y.columns()),
                                trivial, "use hard_correlation_match");
  }

  [[nodiscard]] Cost cost(const PairShape& shape) const override { return shape.svds(true); }

 private:
  /// Removes the units that lie too far from the span of the others, and says if there were any.
  bool prune(std::vector<size_t>& own, const std::vector<size_t>& others, const Matrix& units,
             const Context& context) const {
    constexpr double kRounding = 1e-9;
    const auto pick = [&](const std::vector<size_t>& rows) {
      return Matrix::of(rows.size(), units.columns(), context,
                        [&](size_t i, size_t j) { return units(rows[i], j); });
    };
    if (own.empty()) return false;
    Matrix rest = pick(own);
    if (!others.empty()) {
      const Matrix basis = thin_svd(pick(others), false, context).right;
      add_product(multiply(rest, transposed(basis), context), basis, rest.begin(), context, -1);
    }
    std::vector<size_t> kept;
    for (size_t i = 0; i < own.size(); ++i) {
      if (std::sqrt(squared_norm(rest.row(i))) <= epsilon_ + kRounding) kept.push_back(own[i]);
    }
    std::swap(own, kept);
    return own.size() < kept.size();
  }

  double epsilon_;
};

}  // namespace

Family max_match_family() {
  return {
      {.form = {"max_match",
                "Share of units in the largest sets that nearly span each other",
                {Token::number("epsilon",
                               "the distance ε that is allowed, as a share of a column's length")
                     .at_least(0)
                     .below(1)
                     .by_default("0.25")}},
       .formula = "the share of the p + q columns that survive, when those further than ε from the "
                  "span of the other input's remaining columns are removed, again and again",
       .equations = {{R"(\frac{\lvert S \rvert + \lvert T \rvert}{p + q})",
                      "$S$ and $T$ are the largest sets of columns, of $X$ and of $Y$, in "
                      "which each column is nearly a weighted sum of the other set's "
                      R"(columns. The error may be $\varepsilon$ times the column's length.)"}},
       .notes =
           "Columns that the other input cannot reproduce are removed, round after round, and the "
           "score is the share that is left. Nothing is centred, and columns of zeros are always "
           "removed. If both inputs have rank n, as is usual with more columns than rows, all "
           "other columns are kept. Each round costs an SVD of the remaining columns.",
       .source = "Wang et al. (2018)",
       .examples = {"max_match", "max_match-epsilon=0.4"},
       .traits =
           [](const ParsedName&) {
             return Traits{
                 .low = 0, .high = 1, .invariances = kScale | kColumnOrder | kColumnScales};
           }},
      construct<MaxMatch>};
}

}  // namespace similis
