#include "measures/geometry/rdm_choice.hpp"

#include <cmath>
#include <utility>

#include "rdm/condensed.hpp"
#include "simd/dispatch.hpp"
#include "support/text.hpp"

namespace similis {
namespace {

using rdm::Dissimilarities;

rdm::UnitRows directions(const CachedMatrix& input, bool centred, const Context& context) {
  rdm::UnitRows unit = rdm::unit_rows(unowned(input), centred, context);
  if (unit.flat.empty()) return unit;
  throw Undefined(
      concat("row ", unit.flat.front(),
             centred ? " is constant, so it has no correlation" : " is zero, so it has no cosine",
             " with the others"),
      &input);
}

double largest_of(const Matrix& matrix) {
  const auto [least, greatest] = simd::loops().bounds(matrix.begin(), matrix.size());
  return std::max(-least, greatest);
}

Dissimilarities poisson_rdm(const CachedMatrix& input, rdm::PoissonPrior prior,
                            const Context& context) {
  const Matrix counts = read_matrix(*input.reader(), context);
  Dissimilarities result{{context.budget(), rdm::count_pairs(input.rows()), 0.0}};
  try {
    const Matrix rates = rdm::poisson_changes(counts, prior, false, context);
    const Matrix logarithms = rdm::poisson_changes(counts, prior, true, context);
    const double unit = largest_of(rates) * largest_of(logarithms);
    result.unit = std::isnormal(unit) ? unit : 1;
    result.rounding = rdm::add_difference_products(
        rates, logarithms, 1 / result.unit / real(input.columns()), result.entries, context);
  } catch (const Undefined& undefined) {
    throw Undefined(undefined.what(), &input);
  }
  for (double& entry : result.entries) entry = std::max(entry, 0.0);
  return result;
}

}  // namespace

Token RdmChoice::token() {
  return Token::choice(
      "rdm",
      {{Type::correlation, "correlation",
        "Dᵢⱼ is 1 − the correlation of rows i and j; undefined if a row is constant"},
       {Type::cosine, "cosine",
        "Dᵢⱼ is 1 − the cosine of rows i and j; undefined if a row is zero"},
       {Type::euclidean, "euclidean",
        "Dᵢⱼ = ‖xᵢ − xⱼ‖, a plain distance, unlike calc_rdm's euclidean"},
       {Type::squared_euclidean, "squared_euclidean", "Dᵢⱼ = ‖xᵢ − xⱼ‖²"},
       {Type::squared_euclidean_normalized, "squared_euclidean_normalized",
        "Dᵢⱼ = ‖xᵢ − xⱼ‖²/p, which is calc_rdm's euclidean"},
       {Type::gaussian, "gaussian",
        "Dᵢⱼ = 1 − exp(−‖xᵢ − xⱼ‖²/μ), with μ the mean of all n² squared distances"},
       {Type::poisson,
        {"poisson",
         "Dᵢⱼ = (rᵢ − rⱼ)·(ln rᵢ − ln rⱼ)/p, with rates r = (x + λw)/(1 + w); undefined "
         "unless all are positive",
         {Token::number("prior_lambda", "the prior's rate λ").at_least(0).by_default("1"),
          Token::number("prior_weight", "the prior's weight w").at_least(0).by_default("0.1")}}},
       {"mahalanobis",
        "the same as squared_euclidean_normalized, since an array carries no noise "
        "covariance"}});
}

void RdmChoice::normalise(ParsedName& parsed) {
  if (parsed.word("rdm") == "mahalanobis") parsed.set("rdm", "squared_euclidean_normalized");
}

RdmChoice RdmChoice::read(const ParsedName& parsed) {
  RdmChoice choice{parsed.choice<Type>("rdm")};
  if (choice.type == Type::poisson) {
    choice.prior = {parsed.inner("rdm").number("prior_lambda"),
                    parsed.inner("rdm").number("prior_weight")};
  }
  return choice;
}

bool RdmChoice::accepts(Kind kind) const {
  return kind != Kind::kernel || type == Type::euclidean || type == Type::squared_euclidean ||
         type == Type::gaussian;
}

unsigned RdmChoice::invariances() const {
  if (type == Type::correlation) return kColumnOrder | kScale;
  if (type == Type::cosine) return kOrthogonalMaps | kScale;
  if (type == Type::poisson) return kColumnOrder;
  return type == Type::gaussian ? kRigidMotions | kScale : kRigidMotions;
}

unsigned RdmChoice::invariances_of_direction() const {
  return type == Type::poisson ? invariances() : invariances() | kScale;
}

Dissimilarities RdmChoice::compute(const CachedMatrix& input, const Context& context) const {
  if (input.kind() == Kind::rdm) return rdm::squared_distances(input, context);
  if (type == Type::poisson) return poisson_rdm(input, prior, context);
  if (type == Type::correlation || type == Type::cosine) {
    return rdm::cosine_distances(directions(input, type == Type::correlation, context), context);
  }
  Dissimilarities result = rdm::squared_distances(input, context);
  if (type == Type::squared_euclidean_normalized) {
    result.unit /= real(input.columns());
  } else if (type == Type::euclidean) {
    for (double& entry : result.entries) entry = std::sqrt(entry);
    result.unit = std::sqrt(result.unit);
    result.rounding = {};  // ranks are taken of the squares
  } else if (type == Type::gaussian) {
    const double mean = 2 * simd::loops().sum(result.entries.data(), result.entries.size()) /
                        real(input.rows() * input.rows());
    if (mean == 0) throw Undefined("all its rows are equal, so the Gaussian has no width", &input);
    for (double& entry : result.entries) entry = -std::expm1(-entry / mean);
    result.unit = 1;
    result.rounding = {};
  }
  return result;
}

Dissimilarities RdmChoice::reorder(const std::shared_ptr<const Dissimilarities>& original,
                                   const CachedMatrix& shuffled, const Context& context) {
  Dissimilarities result{
      {context.budget(), original->entries.size()}, original->unit, original->rounding};
  rdm::reorder_conditions(original->entries.data(), *shuffled.order(), result.entries.data());
  return result;
}

bool RdmChoice::has_embedding() const {
  return type != Type::euclidean && type != Type::gaussian && type != Type::poisson;
}

RdmChoice::Embedding RdmChoice::embed(const CachedMatrix& input, const Context& context) const {
  if (type == Type::correlation || type == Type::cosine) {
    const rdm::UnitRows unit = directions(input, type == Type::correlation, context);
    return {unit.rows, 0.5, unit.offset};
  }
  return {unowned(input), type == Type::squared_euclidean ? 1 : 1 / real(input.columns())};
}

}  // namespace similis
