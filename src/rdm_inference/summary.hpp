// Turning the scores of subjects, or of bootstrap draws, into variances and tests.
#pragma once

#include <similis/rdm_inference.hpp>

namespace similis::rdm {

/// Scores with a row for each draw, and a column for each model and then for the two ceilings.
/// There is one table for each split into folds.
using Drawn = std::vector<Table>;

struct Bootstrap {
  Drawn drawn;
  Drawn subjects_only = {};  ///< this and `conditions_only` are filled only for Over::dual
  Drawn conditions_only = {};
  EvaluationSettings::Over over;
  size_t subjects;
  size_t conditions;
  /// False if only a draw of every subject has a value. The draws that are left then hide the
  /// variance between subjects, so there is no variance and no test.
  bool scores_vary = true;
  bool ceilings_vary = true;
  bool corrects_for_splits = true;
};

/// Takes a table like those of `Drawn`, with a row for each subject. With one row, there is no
/// variance and no test.
Evaluation summarise_subjects(const Table& table);

Evaluation summarise_bootstrap(const Bootstrap& bootstrap);

/// The mean of the tables, entry by entry.
Table mean_over_splits(const Drawn& drawn);

}  // namespace similis::rdm
