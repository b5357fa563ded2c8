#include "measures/alignment/canonical.hpp"

#include <cmath>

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

}  // namespace

Token CanonicalMeasure::size_token() {
  return Token::choice("size", {{"kept", "the size a is ‖X̄‖ after any reduction"},
                                {"raw", "a is ‖X̄‖ before prep and any reduction"}})
      .with_role(Token::Role::sizes);
}

Token CanonicalMeasure::scoring_token() {
  Token token = Scoring::token().always_written();
  token.choices.emplace_back("squared_score", "Σ wᵢρᵢ², which is not s²");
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

Score CanonicalMeasure::score(const Cell& cell, const Context& context) const {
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
  const auto size = [&](const Subspace& side, const CachedMatrix& raw) {
    return raw_size_ ? true_norm(raw, Origin::mean, context) : side.norm();
  };
  return Score::fixed_by_rank(
      scoring_ ? (*scoring_)(cosine, size(x, cell.raw_x), size(y, cell.raw_y)) : cosine.value,
      trivial, "use svcca with few components, or procrustes");
}

}  // namespace similis
