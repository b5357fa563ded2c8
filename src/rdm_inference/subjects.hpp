// Data RDMs on some conditions, prepared once for every model, pool and fit.
#pragma once

#include <similis/rdm_inference.hpp>

#include "rdm/scorer.hpp"

namespace similis::rdm {

/// How often each subject, or each condition, is drawn.
using Counts = std::vector<size_t>;

/// The checked inputs of an evaluation.
struct Problem {
  /// Refuses infinities, and gaps that differ unless `comparison` allows that.
  Problem(const std::vector<MatrixView>& given, const MatrixView& rdms, std::string_view name,
          const ComparisonSettings& comparison, const Context& context);

  const Method& method;
  const ComparisonSettings& settings;
  size_t conditions;
  Matrix data;
  std::vector<Matrix> bases;
  std::vector<bool> observed;  ///< whether every RDM has each entry; empty if there are no gaps
};

class Subjects {
 public:
  /// Only the subjects with a count in `wanted` are prepared.
  Subjects(const Problem& problem, const Counts& conditions, const Counts& wanted,
           const Context& context);
  Subjects(const Subjects&) = delete;
  Subjects& operator=(const Subjects&) = delete;

  [[nodiscard]] const Selection& selection() const { return selection_; }
  [[nodiscard]] const Scorer& scorer() const { return *scorer_; }
  [[nodiscard]] const Prepared& operator[](size_t subject) const { return data_[subject]; }

  /// A model's comparison with each subject that was wanted.
  [[nodiscard]] std::vector<double> scores(const Prepared& model, const Context& context) const;
  [[nodiscard]] double mean_score(const Prepared& model, const Counts& counts,
                                  const Context& context) const;

  /// The sum of the subjects' summands, each as often as it is counted.
  [[nodiscard]] Buffer<double> pool(const Counts& counts, const Context& context) const;

  /// The noise ceiling, averaged over the groups in `tested`. The upper bound scores the pool of
  /// `all`. The lower bound scores the pool of the untested subjects or, if every subject is
  /// tested, the pool of the other groups. It is NaN if there is no other.
  [[nodiscard]] Ceiling ceiling(const Counts& all, const Counts& tested,
                                const std::vector<std::vector<size_t>>& groups,
                                const Context& context) const;

 private:
  Selection selection_;
  std::optional<Scorer> scorer_;
  std::vector<Prepared> data_;
};

double weighted_mean(std::span<const double> values, const Counts& counts);

}  // namespace similis::rdm
