#include "representation/cached_matrix.hpp"

#include <utility>
#include <vector>

namespace similis {

const char* CachedMatrix::sample_noun() const {
  if (design() == RowDesign::samples) return "rows";
  return design() == RowDesign::repeats ? "stimuli" : "trials";
}

CachedMatrix CachedMatrix::in_runs(RowDesign design, const std::vector<size_t>& lengths) const {
  if (design == RowDesign::samples) refuse("runs of rows are repeats or time, not samples");
  if (kind_ != Kind::features)
    refuse("a precomputed matrix has no repeats or trials; give the responses themselves");
  Runs runs{design, {}};
  size_t next = 0;
  for (const size_t length : lengths) {
    if (length > rows() - next) refuse("the runs have more rows than the input's ", rows());
    runs.rows.push_back({std::exchange(next, next + length), length});
  }
  if (next < rows()) refuse("the runs have ", next, " rows, but the input has ", rows());
  CachedMatrix cut = over(reader_);
  cut.runs_ = std::make_shared<const Runs>(std::move(runs));
  return cut;
}

CachedMatrix CachedMatrix::pick(const std::vector<size_t>& chosen) const {
  if (!runs_) {
    const BlockReaderPtr picked = pick_rows(reader_, chosen);
    return over(kind_ == Kind::features ? picked : pick_columns(picked, chosen));
  }
  std::vector<size_t> rows;
  std::vector<size_t> lengths;
  for (const size_t sample : chosen) {
    const Range run = runs_->rows[sample];
    for (size_t row = run.begin; row < run.end(); ++row) rows.push_back(row);
    lengths.push_back(run.size);
  }
  return over(pick_rows(reader_, std::move(rows))).in_runs(runs_->design, lengths);
}

}  // namespace similis
