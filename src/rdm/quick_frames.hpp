// Euclidean and correlation RDMs of several neighbouring time points at once.
//
// Time is usually the contiguous axis, so trials are averaged and centred along it, and only the
// means are transposed, straight into the panels of the product kernel. It takes ordinary frames
// only. One with a NaN, a flat pattern, two close patterns or an extreme scale is left to the
// general estimator, which knows what to do with each.
#pragma once

#include "rdm/observations.hpp"

namespace similis::rdm {

/// The buffers of one thread.
class QuickFrames {
 public:
  static constexpr size_t kFrames = 16;

  /// Whether it computes this estimate, and has the memory for it.
  static bool suits(const Estimator& estimator, const EstimationSettings& settings, Shape patterns,
                    const Context& context);

  /// Each reader has channels × times. `conditions` lists the readers of each condition.
  QuickFrames(const std::vector<BlockReaderPtr>& readers,
              const std::vector<std::vector<size_t>>& conditions, bool correlation,
              const Context& context);

  /// Reads at most kFrames time points.
  void load(Range times);

  /// Writes the RDM of one of those, and returns whether it could.
  bool estimate(size_t frame, std::span<double> entries);

 private:
  void average(const std::vector<size_t>& rows, Range times, std::span<double> mean);
  void centre(std::span<double> pattern);

  const std::vector<BlockReaderPtr>& readers_;
  const std::vector<std::vector<size_t>>& conditions_;
  bool correlation_;
  const Context& context_;
  size_t channels_;
  size_t side_;  ///< the number of conditions, padded to whole panels
  // Each row of these three is channels × kFrames.
  Matrix origin_;
  Matrix trial_;
  Matrix means_;
  Matrix lines_;
  Matrix panels_;  ///< a row for each frame
  Matrix products_;
  Matrix norms_;
  std::vector<std::uint32_t> lines_of_frame_;
  /// For each frame, the size of what centring took away, which bounds the rounding of the input.
  std::array<double, kFrames> offsets_{};
};

}  // namespace similis::rdm
