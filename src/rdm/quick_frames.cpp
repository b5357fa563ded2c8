#include "rdm/quick_frames.hpp"

#include <cmath>

#include "algorithms/ranking.hpp"
#include "rdm/condensed.hpp"

namespace similis::rdm {
namespace {

constexpr size_t kPatternsInPanel = simd::kPanelRows<double>;
using PerFrame = std::array<double, QuickFrames::kFrames>;

}  // namespace

bool QuickFrames::suits(const Estimator& estimator, const EstimationSettings& settings,
                        Shape patterns, const Context& context) {
  constexpr size_t kMostConditions = 1024;  // beyond that, one tile of products leaves the cache
  const bool is_plain = !estimator.cross_validated && estimator.kind != Estimator::Kind::poisson &&
                        settings.noise.empty() && settings.noise_method.empty() &&
                        !settings.remove_mean;
  const double numbers =
      real(patterns.rows + 4 * kPatternsInPanel) * real(kFrames * patterns.columns + patterns.rows);
  return is_plain && patterns.rows > 1 && patterns.rows <= kMostConditions &&
         patterns.columns < UINT32_MAX / kFrames &&
         context.affords(2 * real(context.threads()) * numbers * sizeof(double));
}

QuickFrames::QuickFrames(const std::vector<BlockReaderPtr>& readers,
                         const std::vector<std::vector<size_t>>& conditions, bool correlation,
                         const Context& context)
    : readers_(readers),
      conditions_(conditions),
      correlation_(correlation),
      context_(context),
      channels_(readers.front()->rows()),
      side_(round_up(conditions.size(), kPatternsInPanel)),
      origin_(1, channels_ * kFrames, context),
      trial_(1, channels_ * kFrames, context),
      means_(kPatternsInPanel, channels_ * kFrames, context),
      lines_(channels_ * kFrames, kPatternsInPanel, context),
      panels_(Matrix::unfilled(kFrames, side_ * channels_, context)),
      products_(side_, side_, context),
      norms_(1, side_, context) {
  for (size_t j = 0; j < channels_; ++j)
    lines_of_frame_.push_back(static_cast<std::uint32_t>(j * kFrames));
}

/// It is the sum, for a correlation. A distance is measured from the first observation, so that an
/// offset costs no digits.
void QuickFrames::average(const std::vector<size_t>& rows, Range times, std::span<double> mean) {
  for (size_t k = 0; k < rows.size(); ++k) {
    const std::span<double> trial = k == 0 ? mean : trial_.row(0);
    if (times.size < kFrames) std::ranges::fill(trial, 0);
    readers_[rows[k]]->read({{0, channels_}, times}, trial.data(), kFrames);
    if (!correlation_) add_scaled(origin_, -1, trial);
    if (k > 0) add_scaled(trial, 1, mean);
  }
  if (correlation_ || rows.size() == 1) return;
  const double share = 1 / real(rows.size());
  for (double& value : mean) value *= share;
}

void QuickFrames::centre(std::span<double> pattern) {
  const simd::Extent extent{channels_, kFrames, kFrames};
  PerFrame first{};
  PerFrame means{};
  PerFrame spreads{};
  std::copy_n(pattern.begin(), kFrames, first.begin());
  simd::loops().summarise_columns(pattern.data(), extent, first.data(), means.data(),
                                  spreads.data());
  for (size_t frame = 0; frame < kFrames; ++frame) {
    means[frame] /= real(channels_);
    offsets_[frame] = std::fmax(offsets_[frame], std::abs(first[frame]) / spreads[frame]);
  }
  simd::loops().centre_columns(pattern.data(), extent, first.data(), means.data(), 1);
}

void QuickFrames::load(Range times) {
  offsets_ = {};
  if (!correlation_) {
    const PerFrame zeros{};
    PerFrame sums{};
    readers_.front()->read({{0, channels_}, times}, origin_.begin(), kFrames);
    simd::loops().summarise_columns(origin_.begin(), {channels_, kFrames, kFrames}, zeros.data(),
                                    sums.data(), offsets_.data());
  }
  const auto& loops = simd::typed<double>();
  for (size_t first = 0; first < side_; first += kPatternsInPanel) {
    context_.checkpoint();
    std::array<const double*, kPatternsInPanel> rows{};
    for (size_t k = 0; k < kPatternsInPanel; ++k) {
      const bool is_padding = first + k >= conditions_.size();
      rows[k] = means_.row(is_padding ? 0 : k).data();
      if (is_padding) continue;
      average(conditions_[first + k], times, means_.row(k));
      if (correlation_) centre(means_.row(k));
    }
    loops.interleave_rows(rows.data(), means_.columns(), lines_.begin());
    for (size_t frame = 0; frame < times.size; ++frame) {
      loops.gather_lines(lines_.row(frame).data(), lines_of_frame_.data(), channels_,
                         &panels_(frame, first * channels_));
    }
  }
}

bool QuickFrames::estimate(size_t frame, std::span<double> entries) {
  // A squared distance below this share of the two squared norms has lost too many digits.
  constexpr double kLeastShare = 0x1p-16;
  constexpr double kLargestNorm = 1e150;
  const size_t n = conditions_.size();
  const simd::TileShape shape{n, n, side_, true};
  const double* panels = panels_.row(frame).data();
  const auto& loops = simd::typed<double>();
  // The kernel works in whole patches, so it fills the diagonal too.
  loops.dot_products({panels, panels, channels_}, shape, false, products_.begin());
  const std::span<double> norms = norms_.row(0).first(n);
  for (size_t i = 0; i < n; ++i) {
    norms[i] = products_(i, i);
    const bool is_origin = !correlation_ && norms[i] == 0;
    if (!is_origin && !(norms[i] > 1 / kLargestNorm && norms[i] < kLargestNorm)) return false;
  }
  if (std::ranges::count(norms, 0) > 1) return false;
  if (correlation_) {
    for (double& norm : norms) norm = 1 / std::sqrt(norm);
    for (size_t i = 0; i < n; ++i) {
      const double own = norms[i];
      for (size_t j = i + 1; j < n; ++j) products_(i, j) *= own * norms[j];
    }
    std::ranges::fill(norms, 1);
  }
  if (loops.squared_distances(products_.begin(), shape, norms.data(), norms.data(), kLeastShare))
    return false;
  const double factor = correlation_ ? 0.5 : 1 / real(channels_);
  const double greatest = correlation_ ? 2 : kInfinity;
  for_each_pair(n, [&](size_t position, size_t i, size_t j) {
    entries[position] = std::min(products_(i, j) * factor, greatest);
  });
  const double largest = std::ranges::max(norms);
  const double share = sum_rounding(channels_);
  const Rounding rounding{.relative = 8 * share,
                          .cancelled = 2 * share * largest,
                          .per_root = 16 * kLastDigit * (offsets_[frame] + std::sqrt(largest))};
  join_ties(entries, rounding.times(factor), context_);
  return true;
}

}  // namespace similis::rdm
