// The measures that search for a rotation: their tokens, their cost, and what they say of a search.
#pragma once

#include <functional>

#include "algorithms/rotation_search.hpp"
#include "measures/family.hpp"

namespace similis {

class SearchingMeasure : public Measure {
 public:
  /// `starts=` and `seed=`.
  static std::vector<Token> tokens();

  explicit SearchingMeasure(const ParsedName& parsed)
      : random_{parsed.integer("starts"), parsed.integer("seed")} {}

  [[nodiscard]] bool searches() const override { return true; }
  [[nodiscard]] bool uses_blas() const override { return true; }

 protected:
  struct Searched {
    Score score;  ///< with a caution if no second start came to it
    Matrix rotation;
  };

  /// Adds the search to the cost of what comes before it. Each start takes about `steps`, and each
  /// evaluation of the loss `operations`.
  [[nodiscard]] Cost with_search(Cost cost, double side, double steps, double operations) const;

  /// `value_of` turns a loss into the measure's value. Shows that of each start as a detail.
  [[nodiscard]] Searched search(const RotationProblem& problem,
                                const std::function<double(double)>& value_of, const Cell& cell,
                                const Context& context) const;

 private:
  RandomStarts random_;
};

}  // namespace similis
