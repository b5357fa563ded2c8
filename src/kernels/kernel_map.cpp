#include "kernels/kernel_map.hpp"

#include <cmath>

#include "kernels/median.hpp"
#include "representation/tile_reader.hpp"

namespace similis {
namespace {

using simd::Curve;

// Below this slope a radial kernel is linear in its exponent to the last digit, and above the
// other it is 0 wherever it is not 1. Clamping keeps squares of entries within range.
constexpr double kLeastSlope = 1e-60;
constexpr double kGreatestSlope = 1e290;

template <class T>
double median_width(const Gram<T>& gram, const Kernel& kernel, const Context& context) {
  const double median = median_squared_distance(gram, kernel.median, context);
  if (median > 0) return kernel.threshold * std::sqrt(median);
  const bool all_equal = gram.input().get(SummariseColumns{}, context)->spread == 0;
  if (all_equal || kernel.median == Median::nonzero) return 1;  // K is all ones at any width
  throw Undefined(
      "so many of its rows are equal that their median distance, and so the kernel's width, is 0; "
      "use median=nonzero or a fixed sigma",
      &gram.input());
}

/// For a radial kernel, log_scale makes up for a slope that was clamped, once 1 is subtracted.
template <class T>
KernelMap unshifted_map(const Gram<T>& gram, const Kernel& kernel, const Context& context) {
  const double log_row_scale = std::log(gram.scale());
  const double longest = *std::ranges::max_element(gram.diagonal());
  // Partial sums of a long product are added one after another.
  const double growth = 1 + std::sqrt(real(gram.input().columns())) / 32;
  KernelMap map;
  map.entries.root = kernel.type == Kernel::Type::laplace || kernel.type == Kernel::Type::distance;
  map.rounding = growth * (map.entries.root ? 4 * std::sqrt(longest) : 2 * longest);
  if (kernel.type == Kernel::Type::distance) {
    map.entries.slope = -0.5;
    map.log_scale = -log_row_scale;
  } else if (kernel.is_radial()) {
    const bool fixed = kernel.sigma > 0;
    const double width = fixed ? kernel.sigma * gram.scale() : median_width(gram, kernel, context);
    const double slope = map.entries.root ? 1 / width : 0.5 / (width * width);
    if (slope < kLeastSlope) {
      const double log_width = fixed ? std::log(kernel.sigma) + log_row_scale : std::log(width);
      map.log_scale =
          (map.entries.root ? -log_width : std::log(0.5) - 2 * log_width) - std::log(kLeastSlope);
    }
    map.entries.slope = -std::clamp(slope, kLeastSlope, kGreatestSlope);
    map.entries.curve = Curve::exp;
    map.diagonal = 1;
  } else {
    map.log_scale = -2 * log_row_scale;
  }
  map.rounding *= std::abs(map.entries.slope);
  return map;
}

/// The entries above the diagonal among the first few rows.
template <class T>
class Sample {
 public:
  Sample(const Gram<T>& gram, bool distances, const Context& context)
      : tiling_(gram.input().rows(), simd::kTileUnit),
        reader_(gram, tiling_, distances, context),
        values_(reader_.read(tiling_[0], 0)) {}

  [[nodiscard]] double mean(const simd::EntryMap& map) const {
    const Tile tile = tiling_[0];
    alignas(64) std::array<T, simd::kTileUnit * simd::kTileUnit> mapped;
    std::array<double, simd::kTileUnit> row_sums{};
    std::array<double, simd::kTileUnit> column_sums{};
    simd::typed<T>().map_entries(values_, tile.shape(), map, mapped.data(), row_sums.data(),
                                 column_sums.data());
    const size_t count = std::max<size_t>(1, tile.rows.size * (tile.rows.size - 1) / 2);
    // Rounded as the loops will round it, so that the diagonal gets the very same shift.
    return static_cast<T>(simd::loops().sum(row_sums.data(), row_sums.size()) / real(count));
  }

 private:
  Tiling tiling_;
  TileReader<T> reader_;
  const T* values_;
};

}  // namespace

KernelMap plain_kernel_map(const Gram<double>& gram, const Kernel& kernel, const Context& context) {
  KernelMap map = unshifted_map(gram, kernel, context);
  if (kernel.is_radial()) map.log_scale = 0;
  return map;
}

template <class T>
std::optional<KernelMap> shifted_kernel_map(const Gram<T>& gram, const Kernel& kernel,
                                            const Context& context) {
  KernelMap map = unshifted_map(gram, kernel, context);
  if (kernel.type == Kernel::Type::uncentred) return map;
  simd::EntryMap& entries = map.entries;
  const Sample<T> sample(gram, kernel.uses_distances(), context);
  if (kernel.is_radial()) {
    const double typical = sample.mean(entries);
    if constexpr (std::is_same_v<T, float>) {
      if (!(typical > 1e-12 && -entries.slope > 1e-10 && -entries.slope < 1e10))
        return std::nullopt;
    } else if (typical < 1e-40) {
      const double least = least_squared_distance(gram, context);
      entries.origin = entries.root ? std::sqrt(least) : least;
      map.lift = -entries.slope * entries.origin;
    }
    if (typical > 0.5) {  // nearly constant: its information is in how far it lies below 1
      entries.curve = Curve::expm1;
      map.diagonal = 0;
    }
  }
  entries.offset = sample.mean(entries);
  map.diagonal -= entries.offset * std::exp(-map.lift);
  return map;
}

template std::optional<KernelMap> shifted_kernel_map(const Gram<float>&, const Kernel&,
                                                     const Context&);
template std::optional<KernelMap> shifted_kernel_map(const Gram<double>&, const Kernel&,
                                                     const Context&);

void map_tile(const Tile& tile, const simd::EntryMap& map, double* values) {
  std::array<double, kTileSide> row_sums;
  std::array<double, kTileSide> column_sums;
  simd::typed<double>().map_entries(values, tile.shape(), map, values, row_sums.data(),
                                    column_sums.data());
}

}  // namespace similis
