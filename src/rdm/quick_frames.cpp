#include "rdm/quick_frames.hpp"

#include <cmath>

#include "algorithms/ranking.hpp"
#include "rdm/condensed.hpp"

namespace similis::rdm {
namespace {

constexpr size_t kPatternsInPanel = simd::kPanelRows<double>;
constexpr size_t kChannelsAtOnce = 24;  // so that they are transposed within the L1 cache
using PerFrame = std::array<double, QuickFrames::kFrames>;

/// With as many rows of a condition in each of F folds, crossnobis is F² times the RDM of all rows
/// less those of the folds, over F(F − 1). Any other design gives no terms.
std::vector<MeanRdm> crossnobis_terms(const MeanRdm& all, const Grouping& folds) {
  const size_t count = folds.sizes.size();
  if (count < 2 || count * all.rows.size() > folds.of_row.size()) return {};
  std::vector<MeanRdm> terms(
      count, {std::vector<std::vector<size_t>>(all.rows.size()), -1 / real(count * (count - 1))});
  for (size_t i = 0; i < all.rows.size(); ++i) {
    for (const size_t row : all.rows[i]) terms[folds.of_row[row]].rows[i].push_back(row);
    for (const MeanRdm& fold : terms) {
      if (fold.rows[i].size() * count != all.rows[i].size()) return {};
    }
  }
  terms.push_back({all.rows, real(count) / real(count - 1)});
  return terms;
}

}  // namespace

std::vector<MeanRdm> QuickFrames::terms_of(const Estimator& estimator, const Design& design,
                                           const EstimationSettings& settings, Shape measurements,
                                           const Context& context) {
  constexpr size_t kMostConditions = 1024;  // beyond that, one tile of products leaves the cache
  const Grouping conditions(design.conditions, measurements.rows, "conditions");
  const size_t n = conditions.sizes.size();
  const bool is_plain = estimator.kind != Estimator::Kind::poisson && settings.noise.empty() &&
                        settings.noise_method.empty() && !settings.remove_mean;
  const double numbers =
      real(n + 4 * kPatternsInPanel) * real(kFrames * measurements.columns + 2 * n);
  if (!is_plain || n < 2 || n > kMostConditions ||
      !context.affords(real(context.threads()) * numbers * sizeof(double)))
    return {};
  MeanRdm all{std::vector<std::vector<size_t>>(n)};
  for (size_t row = 0; row < measurements.rows; ++row)
    all.rows[conditions.of_row[row]].push_back(row);
  if (!estimator.cross_validated) return {all};
  return crossnobis_terms(all, {design.folds.empty() ? count_repeats(conditions) : design.folds,
                                measurements.rows, "folds"});
}

QuickFrames::QuickFrames(const std::vector<BlockReaderPtr>& readers,
                         const std::vector<MeanRdm>& terms, bool correlation,
                         const Context& context)
    : readers_(readers),
      terms_(terms),
      correlation_(correlation),
      context_(context),
      channels_(readers.front()->rows()),
      conditions_(terms.front().rows.size()),
      side_(round_up(conditions_, kPatternsInPanel)),
      origin_(1, channels_ * kFrames, context),
      trial_(1, channels_ * kFrames, context),
      means_(kPatternsInPanel, channels_ * kFrames, context),
      lines_(kChannelsAtOnce * kFrames, kPatternsInPanel, context),
      panels_(Matrix::unfilled(kFrames, side_ * channels_, context)),
      products_(side_, side_, context),
      norms_(1, side_, context),
      entries_(1, count_pairs(conditions_), context) {
  for (size_t j = 0; j < kChannelsAtOnce; ++j)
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

void QuickFrames::load(const MeanRdm& term, Range times) {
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
      const bool is_padding = first + k >= conditions_;
      rows[k] = means_.row(is_padding ? 0 : k).data();
      if (is_padding) continue;
      average(term.rows[first + k], times, means_.row(k));
      if (correlation_) centre(means_.row(k));
    }
    const Range all{0, channels_};
    for (size_t piece = 0; piece < all.pieces(kChannelsAtOnce); ++piece) {
      const Range channels = all.piece(piece, kChannelsAtOnce);
      loops.interleave_rows(rows.data(), channels.size * kFrames, lines_.begin());
      for (const double*& row : rows) row += channels.size * kFrames;
      for (size_t frame = 0; frame < times.size; ++frame) {
        loops.gather_lines(lines_.row(frame).data(), lines_of_frame_.data(), channels.size,
                           &panels_(frame, first * channels_ + channels.begin * kPatternsInPanel));
      }
    }
  }
}

std::optional<Rounding> QuickFrames::measure(size_t frame) {
  // A squared distance below this share of the two squared norms has lost too many digits.
  constexpr double kLeastShare = 0x1p-16;
  constexpr double kLargestNorm = 1e150;
  const size_t n = conditions_;
  const simd::TileShape shape{n, n, side_, true};
  const double* panels = panels_.row(frame).data();
  const auto& loops = simd::typed<double>();
  // The kernel works in whole patches, so it fills the diagonal too.
  loops.dot_products({panels, panels, channels_}, shape, false, products_.begin());
  const std::span<double> norms = norms_.row(0).first(n);
  for (size_t i = 0; i < n; ++i) {
    norms[i] = products_(i, i);
    const bool is_origin = !correlation_ && norms[i] == 0;
    if (!is_origin && !(norms[i] > 1 / kLargestNorm && norms[i] < kLargestNorm))
      return std::nullopt;
  }
  if (std::ranges::count(norms, 0) > 1) return std::nullopt;
  if (correlation_) {
    for (double& norm : norms) norm = 1 / std::sqrt(norm);
    for (size_t i = 0; i < n; ++i) {
      const double own = norms[i];
      for (size_t j = i + 1; j < n; ++j) products_(i, j) *= own * norms[j];
    }
    std::ranges::fill(norms, 1);
  }
  if (loops.squared_distances(products_.begin(), shape, norms.data(), norms.data(), kLeastShare))
    return std::nullopt;
  const double factor = correlation_ ? 0.5 : 1 / real(channels_);
  const double greatest = correlation_ ? 2 : kInfinity;
  for_each_pair(n, [&](size_t position, size_t i, size_t j) {
    entries_(0, position) = std::min(products_(i, j) * factor, greatest);
  });
  const double largest = std::ranges::max(norms);
  const double share = sum_rounding(channels_);
  const Rounding rounding{.relative = 8 * share,
                          .cancelled = 2 * share * largest,
                          .per_root = 16 * kLastDigit * (offsets_[frame] + std::sqrt(largest))};
  return rounding.times(factor);
}

std::array<bool, QuickFrames::kFrames> QuickFrames::estimate(Range times, Table& rdms) {
  const auto rdm_of = [&](size_t frame) {
    return std::span(rdms.values).subspan((times.begin + frame) * rdms.columns, rdms.columns);
  };
  std::array<bool, kFrames> is_ordinary{};
  std::fill_n(is_ordinary.begin(), times.size, true);
  std::array<Rounding, kFrames> roundings{};
  for (const MeanRdm& term : terms_) {
    if (std::ranges::count(is_ordinary, true) == 0) break;
    load(term, times);
    for (size_t frame = 0; frame < times.size; ++frame) {
      const std::optional<Rounding> rounding = is_ordinary[frame] ? measure(frame) : std::nullopt;
      is_ordinary[frame] = rounding.has_value();
      if (!rounding) continue;
      add_scaled(entries_, term.weight, rdm_of(frame));
      roundings[frame] += terms_.size() == 1
                              ? *rounding
                              : rounding_as_term(entries_, *rounding).times(std::abs(term.weight));
    }
  }
  for (size_t frame = 0; frame < times.size; ++frame) {
    if (is_ordinary[frame]) join_ties(rdm_of(frame), roundings[frame], context_);
  }
  return is_ordinary;
}

}  // namespace similis::rdm
