// An RDM for each time point.
#include <mutex>
#include <set>

#include "linalg/serial_blas.hpp"
#include "rdm/condensed.hpp"
#include "rdm/estimate.hpp"
#include "rdm/quick_frames.hpp"
#include "support/text.hpp"

namespace similis::rdm {
namespace {

std::vector<BlockReaderPtr> readers_of(const std::vector<MatrixView>& observations) {
  const MatrixView& first = observations.front();
  std::vector<BlockReaderPtr> readers;
  for (const MatrixView& observation : observations) {
    if (observation.rows != first.rows || observation.columns != first.columns)
      refuse("the first observation is ", first.rows, " × ", first.columns, ", but another is ",
             observation.rows, " × ", observation.columns);
    readers.push_back(borrow_matrix(observation));
  }
  return readers;
}

class MovieEstimate {
 public:
  MovieEstimate(const std::vector<MatrixView>& observations, const Estimator& estimator,
                const Design& design, const EstimationSettings& settings, bool unbalanced)
      : estimator_(estimator),
        design_(design),
        settings_(settings),
        unbalanced_(unbalanced),
        readers_(readers_of(observations)),
        channels_(observations.front().rows),
        times_{0, observations.front().columns} {}

  Movie run(const Context& context) && {
    const size_t pairs =
        count_pairs(Grouping(design_.conditions, readers_.size(), "conditions").sizes.size());
    context.require(real(times_.size) * real(pairs) * sizeof(double));
    rdms_ = {times_.size, pairs, std::vector<double>(times_.size * pairs)};
    is_done_.resize(times_.size);
    if (!unbalanced_) take_ordinary_frames(context);
    take_other_frames(context);
    return {std::move(rdms_), {flat_.begin(), flat_.end()}, {missing_.begin(), missing_.end()}};
  }

 private:
  void take_ordinary_frames(const Context& context) {
    const std::vector<MeanRdm> terms = QuickFrames::terms_of(estimator_, design_, settings_,
                                                             {readers_.size(), channels_}, context);
    if (terms.empty()) return;
    std::vector<std::optional<QuickFrames>> workers(context.threads());
    context.for_each(times_.pieces(QuickFrames::kFrames), [&](size_t piece, size_t slot) {
      std::optional<QuickFrames>& worker = workers[slot];
      if (!worker)
        worker.emplace(readers_, terms, estimator_.kind == Estimator::Kind::correlation, context);
      const Range part = times_.piece(piece, QuickFrames::kFrames);
      const auto is_right = worker->estimate(part, rdms_);
      std::copy_n(is_right.begin(), part.size, &is_done_[part.begin]);
      context.advance(real(static_cast<size_t>(std::ranges::count(is_right, true))) /
                      real(times_.size));
    });
  }

  void take_other_frames(const Context& outer) {
    // Time is usually the contiguous axis, so one frame alone would use little of each cache line.
    constexpr size_t kFramesAtOnce = 8;
    const size_t area = readers_.size() * channels_;
    const size_t depth = outer.affords(real(2 * kFramesAtOnce * area * sizeof(double)))
                             ? std::min(kFramesAtOnce, times_.size)
                             : 1;
    const Context context = outer.with_scratch(real((depth + 4) * area * sizeof(double)));
    const Context each = context.split(times_.pieces(depth)).step(1 / real(times_.size)).serial();
    const SerialBlas serial(estimator_.takes_noise || unbalanced_ ? kInfinity : 0);
    Scratch<double> frames(context, depth * area);
    context.for_each(times_.pieces(depth), [&](size_t piece, size_t slot) {
      const Range part = times_.piece(piece, depth);
      if (std::ranges::count(std::span(is_done_).subspan(part.begin, part.size), 0) == 0) return;
      for (size_t row = 0; row < readers_.size(); ++row)
        transpose(readers_[row])
            ->read({part, {0, channels_}}, frames[slot] + row * channels_, area);
      for (size_t time = part.begin; time < part.end(); ++time) {
        if (is_done_[time] == 0)
          take_frame(time, {frames[slot] + (time - part.begin) * area, readers_.size(), channels_},
                     each);
      }
    });
  }

  void take_frame(size_t time, const MatrixView& measurements, const Context& context) {
    const Estimate frame = (unbalanced_ ? estimate_from_pairs : estimate_from_means)(
        measurements, estimator_, design_, settings_, context);
    std::ranges::copy(frame.entries, rdms_.values.data() + time * rdms_.columns);
    const std::scoped_lock lock(mutex_);
    flat_.insert(frame.flat_conditions.begin(), frame.flat_conditions.end());
    missing_.insert(frame.missing_conditions.begin(), frame.missing_conditions.end());
  }

  const Estimator& estimator_;
  const Design& design_;
  const EstimationSettings& settings_;
  bool unbalanced_;
  std::vector<BlockReaderPtr> readers_;
  size_t channels_;
  Range times_;
  Table rdms_;
  std::vector<char> is_done_;
  std::mutex mutex_;
  std::set<size_t> flat_;
  std::set<size_t> missing_;
};

}  // namespace

Movie estimate_movie(const std::vector<MatrixView>& observations, std::string_view method,
                     const Design& design, const EstimationSettings& settings, bool unbalanced,
                     const Options& options) {
  if (observations.empty() || observations[0].rows == 0 || observations[0].columns == 0)
    refuse("the measurements are empty");
  return run_estimator({observations.size(), observations[0].rows * observations[0].columns},
                       options, [&](const Context& context) {
                         return MovieEstimate(observations, find_estimator(method), design,
                                              settings, unbalanced)
                             .run(context);
                       });
}

}  // namespace similis::rdm
