// Euclidean, correlation and crossnobis RDMs of several neighbouring time points at once.
//
// Time is usually the contiguous axis, so trials are averaged and centred along it, and only the
// means are transposed, straight into the panels of the product kernel. It takes ordinary frames
// only. One with a NaN, a flat pattern, two close patterns or an extreme scale is left to the
// general estimator, which knows what to do with each.
#pragma once

#include "rdm/observations.hpp"

namespace similis::rdm {

/// An estimate is a weighted sum of RDMs between mean patterns.
struct MeanRdm {
  std::vector<std::vector<size_t>> rows;  ///< the observations of each condition
  double weight = 1;
};

/// The buffers of one thread.
class QuickFrames {
 public:
  static constexpr size_t kFrames = 16;

  /// The terms of this estimate; none if it is another kind, or if memory is short.
  static std::vector<MeanRdm> terms_of(const Estimator& estimator, const Design& design,
                                       const EstimationSettings& settings, Shape measurements,
                                       const Context& context);

  /// Each reader has the channels × times of one observation.
  QuickFrames(const std::vector<BlockReaderPtr>& readers, const std::vector<MeanRdm>& terms,
              bool correlation, const Context& context);

  /// Adds the RDMs of at most kFrames time points to their rows. Says which of them are right.
  std::array<bool, kFrames> estimate(Range times, Table& rdms);

 private:
  void load(const MeanRdm& term, Range times);
  /// Fills `entries_` from a frame that was loaded, if it is ordinary.
  std::optional<Rounding> measure(size_t frame);
  void average(const std::vector<size_t>& rows, Range times, std::span<double> mean);
  void centre(std::span<double> pattern);

  const std::vector<BlockReaderPtr>& readers_;
  const std::vector<MeanRdm>& terms_;
  bool correlation_;
  const Context& context_;
  size_t channels_;
  size_t conditions_;
  size_t side_;  ///< the number of conditions, padded to whole panels
  // Each row of these three is channels × kFrames.
  Matrix origin_;
  Matrix trial_;
  Matrix means_;
  Matrix lines_;
  Matrix panels_;  ///< a row for each frame
  Matrix products_;
  Matrix norms_;
  Matrix entries_;
  std::vector<std::uint32_t> lines_of_frame_;
  /// For each frame, the size of what centring took away, which bounds the rounding of the input.
  std::array<double, kFrames> offsets_{};
};

}  // namespace similis::rdm
