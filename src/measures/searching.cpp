#include "measures/searching.hpp"

#include <algorithm>
#include <cmath>

#include "measures/seed.hpp"

namespace similis {
namespace {

/// Only the order of magnitude is said, so that the cells of a grid share a few remarks.
std::string lone_start_caution(double gap) {
  const int power = static_cast<int>(std::ceil(std::log10(gap)));
  return concat("only one start of the search reached this value, and the next ended up to ",
                power < 0 ? 1 / std::pow(10.0, -power) : std::pow(10.0, power),
                " away, so a closer one may exist; details lists them, and starts= adds more");
}

}  // namespace

std::vector<Token> SearchingMeasure::tokens() {
  return {Token::integer("starts", "how many random starts the search adds to its own guesses")
              .at_least(0)
              .at_most(100'000)
              .by_default("32")
              .never_searched(),
          seed_token("the seed of those starts").by_default("0").never_searched()};
}

Cost SearchingMeasure::with_search(Cost cost, double side, double steps, double operations) const {
  constexpr double kProductsPerStep = 10;
  return {"a search over rotations",
          cost.bytes + RotationDescent::kMatrices * side * side * sizeof(double),
          cost.operations + real(random_.count + 2) * steps *
                                (operations + kProductsPerStep * side * side * side)};
}

SearchingMeasure::Searched SearchingMeasure::search(const RotationProblem& problem,
                                                    const std::function<double(double)>& value_of,
                                                    const Cell& cell,
                                                    const Context& context) const {
  constexpr double kSameLoss = 1e-5;
  FoundRotation found = search_rotations(problem, random_, context);
  Score score{value_of(found.loss)};
  const auto value_or_nan = [&](double loss) {
    try {
      return value_of(loss);
    } catch (const Undefined&) {
      return kNaN;
    }
  };
  std::vector<double>& losses = found.losses;
  if (cell.wants_details()) {
    std::vector<double> values(losses.size());
    std::ranges::transform(losses, values.begin(), value_or_nan);
    cell.show("starts", "the value at which each start of the search ended", values);
  }
  std::ranges::sort(losses);
  if (losses.size() > 1 && losses[1] > (1 + kSameLoss) * found.loss &&
      found.loss > problem.negligible) {
    const double gap = std::abs(value_or_nan(losses[1]) - score.value);
    if (std::isnormal(gap)) score.caution = lone_start_caution(gap);
  }
  return {std::move(score), std::move(found.rotation)};
}

}  // namespace similis
