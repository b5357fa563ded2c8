#include "measures/alignment/canonical.hpp"

#include <cmath>

#include "measures/alignment/cross_covariance.hpp"
#include "representation/cross_product.hpp"

namespace similis {
namespace {

bool takes_sizes(const ParsedName& parsed) {
  return Scoring::of(parsed) && Scoring(parsed).is_euclidean();
}

/// 1 − ρ for each correlation, from the sines of the angles, which keep their digits near ρ = 1.
std::vector<double> gaps_from_sines(const Subspace& x, const Subspace& y, const Matrix& product,
                                    const Context& context) {
  std::vector<double> gaps =
      singular_values(x.count >= y.count ? outside_of(x, y, product, context)
                                         : outside_of(y, x, transposed(product), context),
                      context);
  std::ranges::reverse(gaps);
  for (double& sine : gaps) sine = sine * sine / (1 + std::sqrt(std::max(0.0, 1 - sine * sine)));
  return gaps;
}

/// Q_XᵀQ_Y, which the measures of a cell share.
struct MultiplyFrames {
  std::shared_ptr<const Frame> x;
  std::shared_ptr<const Frame> y;
  bool single;

  template <class T>
  [[nodiscard]] Matrix multiply_in(const Context& context) const {
    return true_cross_product(column_panels<T>(*x->columns, Origin::zero, context),
                              column_panels<T>(*y->columns, Origin::zero, context), context);
  }
  [[nodiscard]] Matrix compute(const Cell& /*cell*/, const Context& context) const {
    return single ? multiply_in<float>(context) : multiply_in<double>(context);
  }
  bool operator==(const MultiplyFrames&) const = default;
};

}  // namespace

Token CanonicalMeasure::size_token() {
  return Token::choice(
             "size",
             {{"kept", "in a Euclidean scoring, an input's size a is ‖X̄‖ after any reduction"},
              {"raw", "the size a is ‖X̄‖ before prep and any reduction"}})
      .with_role(Token::Role::sizes);
}

Token CanonicalMeasure::scoring_token() {
  Token token = Scoring::token().always_written();
  token.choices.emplace_back(
      "squared_score",
      "the correlations are squared before they are summed: Σ wᵢρᵢ², which is not s²");
  return token;
}

void CanonicalMeasure::normalise(ParsedName& parsed) {
  if (!takes_sizes(parsed)) parsed.reset("size");
}

Relations CanonicalMeasure::relations(Relations own) {
  own.why_own_scoring_differs = "a mean of squares is not the square of a mean";
  return own;
}

Traits CanonicalMeasure::traits(const ParsedName& parsed, unsigned invariances, bool symmetric,
                                bool reduces) {
  const auto scoring = Scoring::of(parsed);
  Traits traits = scoring ? scoring->traits(0) : Traits{.low = 0, .high = 1};
  traits.symmetric = symmetric;
  traits.metric = false;
  traits.invariances = takes_sizes(parsed) ? invariances & kRigidMotions : invariances;
  if (!parsed.is_default("size")) {
    traits.invariances_before_prep = kRigidMotions;
    traits.sizes = Sizes::centred_norms_before_prep;
  } else if (!reduces) {
    traits.sizes = Sizes::centred_norms;
  }
  return traits;
}

CanonicalMeasure::CanonicalMeasure(const ParsedName& parsed, Truncation truncation)
    : SubspaceMeasure(Origin::mean, truncation),
      scoring_(Scoring::of(parsed)),
      raw_size_(!parsed.is_default("size")) {}

std::shared_ptr<const Frame> CanonicalMeasure::frame(const CachedMatrix& input, bool single,
                                                     const Context& context) const {
  const FindFrame reduction{truncation(), single};
  if (!takes_frames() || !reduction.suits(input, context)) return nullptr;
  const auto found = input.get(reduction, context);
  if (!found->has_value()) return nullptr;
  return {found, &found->value()};
}

void CanonicalMeasure::reduce(const CachedMatrix& input, const SharedWork& /*shared*/,
                              const Context& context) const {
  const bool single = allows_single(input, context);
  const auto found = frame(input, single, context);
  if (!found) return reduce_by_svd(input, context);
  if (single) {
    column_panels<float>(*found->columns, Origin::zero, context);
  } else {
    column_panels(*found->columns, Origin::zero, context);
  }
}

double CanonicalMeasure::finish(const Cell& cell, const Cosine& cosine, double x_norm,
                                double y_norm, const Context& context) const {
  if (!scoring_) return cosine.value;
  if (!raw_size_) return (*scoring_)(cosine, x_norm, y_norm);
  return (*scoring_)(cosine, true_norm(cell.raw_x, Origin::mean, context),
                     true_norm(cell.raw_y, Origin::mean, context));
}

std::optional<Cosine> CanonicalMeasure::compare_frames(const Cell& cell,
                                                       const std::shared_ptr<const Frame>& x,
                                                       const std::shared_ptr<const Frame>& y,
                                                       bool single, const Context& context) const {
  if (&cell.x == &cell.y) return Cosine::of(1);
  const auto product = cell.get(MultiplyFrames{x, y, single}, context);
  const double count = real(std::min(product->rows(), product->columns()));
  const double norms = std::sqrt(real(product->size()));
  const double error =
      single ? x->error + y->error + single_error_of(*product, norms, cell.x.rows()) / count : 0;
  const Weighted sum = weigh(*x, *product, error, !scoring_, context);
  const Cosine cosine = Cosine::of(sum.value);
  const unsigned sensitivity = scoring_ ? scoring_->sensitivity() : kValue;
  if (!tolerates(cosine, sum.error, sensitivity)) return std::nullopt;
  if (cosine.needs_direct_gap() && (sensitivity & kNearOne) != 0) return std::nullopt;
  return cosine;
}

Score CanonicalMeasure::score(const Cell& cell, const Context& context) const {
  const bool may_round = allows_single(cell.x, context) && allows_single(cell.y, context);
  for (const bool single : {true, false}) {
    if (cell.wants_details() || (single && !may_round)) continue;
    const auto x = frame(cell.x, single, context);
    const auto y = x ? frame(cell.y, single, context) : nullptr;
    if (!y) break;
    if (const auto cosine = compare_frames(cell, x, y, single, context))
      return {finish(cell, *cosine, x->norm, y->norm, context)};
  }
  const Subspace x = subspace(cell.x, context);
  const Subspace y = subspace(cell.y, context);
  require_spread(cell, x.count > 0, y.count > 0, Origin::mean);
  const bool trivial = x.is_saturated() || y.is_saturated();
  const bool all_ones = trivial || &cell.x == &cell.y;
  Cosine cosine = Cosine::of(1);
  if (!all_ones || cell.wants_details() || x.count > y.count) {
    const Matrix product = overlap(cell, x, y, context);
    const Weighted sum = weigh(x, product, !scoring_, context);
    cosine = all_ones ? Cosine::from_gap(sum.unmatched) : Cosine::of(sum.value);
    if (!all_ones && cosine.needs_direct_gap() && scoring_ &&
        (scoring_->sensitivity() & kNearOne) != 0)
      cosine = Cosine::from_gap(sum.unmatched +
                                dot(sum.weights, gaps_from_sines(x, y, product, context)));
    if (cell.wants_details()) {
      std::vector<double> correlations = singular_values(product, context);
      for (double& correlation : correlations) correlation = std::min(correlation, 1.0);
      cell.show("correlations", "the canonical correlations, in descending order", correlations);
      cell.show("weights", "the weight of each correlation in the score", sum.weights);
    }
  }
  return Score::fixed_by_rank(finish(cell, cosine, x.norm(), y.norm(), context), trivial,
                              "use svcca with few components, or procrustes");
}

}  // namespace similis
