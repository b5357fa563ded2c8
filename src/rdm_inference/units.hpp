// Subjects or conditions: what a bootstrap draws, and what cross-validation holds out.
#pragma once

#include "rdm_inference/subjects.hpp"
#include "support/random.hpp"

namespace similis::rdm {

size_t count_drawn(const Counts& counts);

/// How often each subject, or each condition, counts on either side of one fold.
struct FoldCounts {
  Counts training;
  Counts test;
};

struct Units {
  using Groups = std::vector<std::vector<size_t>>;

  /// If `tested` is not 0, a split is one fold that tests on as many groups.
  Units(const std::vector<size_t>& labels, size_t size, size_t folds, size_t tested,
        const char* name);

  [[nodiscard]] bool are_split() const { return folds > 1 || tested > 0; }
  /// The fewest distinct groups that a draw needs to be split.
  [[nodiscard]] size_t least_groups() const { return std::max(folds, tested + 1); }
  [[nodiscard]] size_t count_groups(const Counts& counts) const;

  /// Draw `number` of those that are given, or else a random one.
  [[nodiscard]] Counts draw(const Groups& given, size_t number, Random& random) const;

  /// For each fold, its training and its test counts. All copies of a group stay together.
  [[nodiscard]] std::vector<FoldCounts> split(const Counts& counts, Random& random) const;

  Groups groups;
  Counts all;
  size_t folds;
  size_t tested;
  const char* name;
};

}  // namespace similis::rdm
