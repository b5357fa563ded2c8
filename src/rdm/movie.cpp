// An RDM for each time point.
#include <mutex>
#include <set>

#include "linalg/serial_blas.hpp"
#include "rdm/condensed.hpp"
#include "rdm/estimate.hpp"
#include "support/text.hpp"

namespace similis::rdm {
namespace {

// Time is usually the contiguous axis, so one frame alone would use a sliver of each cache line.
constexpr size_t kFramesAtOnce = 8;

Movie estimate_frames(const std::vector<MatrixView>& observations, const Estimator& estimator,
                      const Design& design, const EstimationSettings& settings, bool unbalanced,
                      const Context& outer) {
  const size_t rows = observations.size();
  const size_t channels = observations.front().rows;
  const Range times{0, observations.front().columns};
  std::vector<BlockReaderPtr> readers;
  for (const MatrixView& observation : observations) {
    if (observation.rows != channels || observation.columns != times.size)
      refuse("the first observation is ", channels, " × ", times.size, ", but another is ",
             observation.rows, " × ", observation.columns);
    readers.push_back(borrow_matrix(observation.transposed()));
  }
  const size_t pairs = count_pairs(Grouping(design.conditions, rows, "conditions").sizes.size());
  outer.require(real(times.size) * real(pairs) * sizeof(double));
  Movie movie{{times.size, pairs, std::vector<double>(times.size * pairs)}, {}, {}};
  const size_t area = rows * channels;
  const size_t depth = outer.affords(real(2 * kFramesAtOnce * area * sizeof(double)))
                           ? std::min(kFramesAtOnce, times.size)
                           : 1;
  const Context context = outer.with_scratch(real((depth + 4) * area * sizeof(double)));
  const Context each = context.split(times.pieces(depth)).step(1 / real(times.size)).serial();
  const SerialBlas serial(estimator.takes_noise || unbalanced ? kInfinity : 0);
  const auto estimate_one = unbalanced ? estimate_from_pairs : estimate_from_means;
  Scratch<double> frames(context, depth * area);
  std::mutex mutex;
  std::set<size_t> flat;
  std::set<size_t> missing;
  context.for_each(times.pieces(depth), [&](size_t piece, size_t slot) {
    const Range part = times.piece(piece, depth);
    for (size_t row = 0; row < rows; ++row)
      readers[row]->read({part, {0, channels}}, frames[slot] + row * channels, area);
    for (size_t k = 0; k < part.size; ++k) {
      const Estimate frame = estimate_one({frames[slot] + k * area, rows, channels}, estimator,
                                          design, settings, each);
      std::ranges::copy(frame.entries, movie.rdms.values.data() + (part.begin + k) * pairs);
      const std::scoped_lock lock(mutex);
      flat.insert(frame.flat_conditions.begin(), frame.flat_conditions.end());
      missing.insert(frame.missing_conditions.begin(), frame.missing_conditions.end());
    }
  });
  movie.flat_conditions.assign(flat.begin(), flat.end());
  movie.missing_conditions.assign(missing.begin(), missing.end());
  return movie;
}

}  // namespace

Movie estimate_movie(const std::vector<MatrixView>& observations, std::string_view method,
                     const Design& design, const EstimationSettings& settings, bool unbalanced,
                     const Options& options) {
  if (observations.empty() || observations[0].rows == 0 || observations[0].columns == 0)
    refuse("the measurements are empty");
  return run_estimator({observations.size(), observations[0].rows * observations[0].columns},
                       options, [&](const Context& context) {
                         return estimate_frames(observations, find_estimator(method), design,
                                                settings, unbalanced, context);
                       });
}

}  // namespace similis::rdm
