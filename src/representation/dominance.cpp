#include "representation/dominance.hpp"

#include "representation/scaled_reader.hpp"

namespace similis {
namespace {

// With fewer, chance alone often makes one of them stand out.
constexpr size_t kRowsToJudge = 16;
constexpr size_t kFeaturesToJudge = 5;
/// How many times the median variance an outlying feature has.
constexpr double kOutlyingVariance = 50;

/// How many times the median an outlying row's squared distance from the mean is. The largest
/// square of n normal numbers is about 2 ln n.
double outlying_distance(size_t rows) { return std::max(25.0, 4 * std::log(real(rows))); }

/// Steps of the golden ratio, which fall in with no period of the rows, such as a text's length.
size_t scattered_row(size_t k, size_t rows) {
  const auto turn = static_cast<std::uint32_t>((k + 1) * 2654435769U);
  return static_cast<size_t>(real(turn) * 0x1p-32 * real(rows));
}

/// A row's squared distance from the mean, times `scale` squared.
double distance_of_row(const CachedMatrix& input, size_t row, const ColumnSummary& summary,
                       double scale) {
  const Range all{0, input.columns()};
  std::array<double, kBlockColumns> values;
  double sum = 0;
  for (size_t piece = 0; piece < all.pieces(kBlockColumns); ++piece) {
    const Range columns = all.piece(piece, kBlockColumns);
    input.reader()->read({{row, 1}, columns}, values.data(), kBlockColumns);
    simd::loops().centre_columns(values.data(), {1, columns.size, kBlockColumns},
                                 &summary.first[columns.begin], &summary.means[columns.begin],
                                 scale);
    sum += squared_norm({values.data(), columns.size});
  }
  return sum;
}

/// Among very many rows, only a crowd of outliers can decide a score, since none lies beyond
/// `farthest`. A sample of this size misses such a crowd once in a million times.
bool may_have_crowd(const CachedMatrix& input, const ColumnSummary& summary, double scale,
                    double farthest) {
  constexpr size_t kPilotRows = 31;
  constexpr double kExpectedHits = 14;
  const double n = real(input.rows());
  if (input.rows() < 64 * kPilotRows) return true;
  const auto distance = [&](size_t k) {
    return distance_of_row(input, scattered_row(k, input.rows()), summary, scale);
  };
  std::array<double, kPilotRows> pilot{};
  for (size_t k = 0; k < kPilotRows; ++k) pilot[k] = distance(k);
  std::ranges::nth_element(pilot, pilot.begin() + kPilotRows / 2);
  // Half of the rows reach the median, so their mean distance is at least this.
  const double typical = pilot[kPilotRows / 2] / 2;
  const double ratio = typical / farthest;
  // The share of the rows that could hold half of the variance, or most of the kernel.
  const double crowd = std::min(ratio, ratio * ratio * n / std::min(n, real(input.columns())));
  if (!(kExpectedHits < crowd * n / 8)) return true;
  const double outlying = outlying_distance(input.rows()) * typical;
  for (size_t k = 0; real(k) * crowd < kExpectedHits; ++k) {
    if (distance(k) >= outlying) return true;
  }
  return false;
}

/// Whether the farthest that a row can be would be outlying beside the first row or two others.
bool may_have_outlying_rows(const CachedMatrix& input, const ColumnSummary& summary) {
  if (input.rows() < kRowsToJudge || input.stood_for() != nullptr) return false;
  // Spreads are measured from the first row, which lies `means` from the mean.
  const double scale = unit_scale(summary.spread);
  double first_distance = 0;
  double farthest = 0;
  for (size_t j = 0; j < input.columns(); ++j) {
    const double first = std::abs(summary.means[j]) * scale;
    const double reach = std::max(first, summary.spreads[j] * scale - first);
    first_distance += first * first;
    farthest += reach * reach;
  }
  const double ordinary = farthest / outlying_distance(input.rows());
  const auto is_ordinary = [&](size_t k) {
    return distance_of_row(input, scattered_row(k, input.rows()), summary, scale) <= ordinary;
  };
  return (first_distance <= ordinary || is_ordinary(0) || is_ordinary(1)) &&
         may_have_crowd(input, summary, scale, farthest);
}

bool may_have_outlying_features(const CachedMatrix& input, const ColumnSummary& summary) {
  if (input.represented_rows() < kRowsToJudge || input.columns() < kFeaturesToJudge) return false;
  size_t varying = 0;
  size_t large = 0;
  for (const double spread : summary.spreads) {
    varying += spread > 0 ? 1 : 0;
    large += 4 * spread > summary.spread ? 1 : 0;
  }
  return 2 * large <= varying;
}

/// Those that exceed the median of the positive sizes by `ratio`, or the `most` largest of them.
Outliers outliers_among(std::span<const double> sizes, double ratio, size_t most,
                        const Context& context) {
  Buffer<double> sorted(context.budget(), sizes.size());
  double* end = std::ranges::copy_if(sizes, sorted.begin(), [](double x) { return x > 0; }).out;
  if (end == sorted.begin()) return {};
  double* median = sorted.begin() + (end - sorted.begin()) / 2;
  std::nth_element(sorted.begin(), median, end);
  Outliers found;
  std::vector<size_t>& positions = found.positions;
  for (size_t i = 0; i < sizes.size(); ++i) {
    if (sizes[i] >= ratio * *median) positions.push_back(i);
  }
  if (positions.size() > most) {
    std::ranges::stable_sort(positions, std::greater(), [&](size_t i) { return sizes[i]; });
    positions.resize(most);
    std::ranges::sort(positions);
  }
  for (const size_t i : positions) found.variance_share += sizes[i];
  found.variance_share /= sum_of(sizes);
  return found;
}

double sum_of_squares_at(std::span<const double> sizes, const std::vector<size_t>& positions) {
  double sum = 0;
  for (const size_t i : positions) sum += sizes[i] * sizes[i];
  return sum;
}

/// Each column's sum of squares about its mean, without the rows `left_out`.
Buffer<double> column_squares(const ScaledReader& reader, const std::vector<size_t>& left_out,
                              const Context& context) {
  Buffer<double> sums(context.budget(), reader.columns(), 0.0);
  Buffer<double> squares(context.budget(), reader.columns(), 0.0);
  fold_columns<2>(
      reader, context,
      [&](Block block, const double* values, double* partials) {
        for (size_t i = 0; i < block.rows.size; ++i, values += kBlockColumns) {
          if (std::ranges::binary_search(left_out, block.rows.begin + i)) continue;
          for (size_t j = 0; j < block.columns.size; ++j) {
            partials[j] += values[j];
            partials[kBlockColumns + j] += values[j] * values[j];
          }
        }
      },
      [&](Range columns, const double* partials) {
        for (size_t j = 0; j < columns.size; ++j) {
          sums[columns.begin + j] += partials[j];
          squares[columns.begin + j] += partials[kBlockColumns + j];
        }
      });
  for (size_t j = 0; j < squares.size(); ++j) {
    const double centred = squares[j] - sums[j] * sums[j] / real(reader.rows() - left_out.size());
    squares[j] = centred > 1e-12 * squares[j] ? centred : 0;  // else the column is constant
  }
  return squares;
}

/// The squared norm of the linear kernel without these rows and features, from some of its entries.
double remaining_kernel(const ScaledReader& reader, const std::vector<size_t>& rows,
                        const std::vector<size_t>& features) {
  constexpr size_t kSample = 16;
  std::vector<size_t> sample;
  for (size_t k = 0; k < 4 * kSample && sample.size() < kSample; ++k) {
    const size_t row = scattered_row(k, reader.rows());
    if (!std::ranges::binary_search(rows, row) && std::ranges::count(sample, row) == 0)
      sample.push_back(row);
  }
  const Range all{0, reader.columns()};
  std::array<std::array<double, kBlockColumns>, kSample> values;
  std::array<std::array<double, kSample>, kSample> products{};
  for (size_t piece = 0; piece < all.pieces(kBlockColumns); ++piece) {
    const Range columns = all.piece(piece, kBlockColumns);
    const auto first = std::ranges::lower_bound(features, columns.begin);
    const auto last = std::ranges::lower_bound(features, columns.end());
    for (size_t a = 0; a < sample.size(); ++a) {
      reader.read({{sample[a], 1}, columns}, values[a].data(), kBlockColumns);
      for (auto j = first; j != last; ++j) values[a][*j - columns.begin] = 0;
      for (size_t b = 0; b <= a; ++b)
        products[a][b] += dot({values[a].data(), columns.size}, {values[b].data(), columns.size});
    }
  }
  const double n = real(reader.rows() - rows.size());
  const double m = real(sample.size());
  double sum = 0;
  for (size_t a = 0; a < sample.size(); ++a) {
    for (size_t b = 0; b <= a; ++b)
      sum += products[a][b] * products[a][b] * (n / m) * (a == b ? 1 : 2 * (n - 1) / (m - 1));
  }
  return sum;
}

struct MeasureDominance {
  bool rows_suspected;

  [[nodiscard]] Dominance compute(const CachedMatrix& input, const Context& context) const {
    const ScaledReader reader(input, Origin::mean, context);
    Dominance found;
    const auto kernel_share = [&](std::span<const double> sizes, const Outliers& outliers) {
      if (outliers.positions.empty() || input.stood_for() != nullptr) return 0.0;
      const double own = sum_of_squares_at(sizes, outliers.positions);
      return own / (own + remaining_kernel(reader, found.rows.positions, found.features.positions));
    };
    if (rows_suspected) {
      const auto distances = input.get(SquaredRowNorms{Origin::mean}, context);
      found.rows =
          outliers_among(*distances, outlying_distance(input.rows()), input.rows() / 6, context);
      found.rows.kernel_share = kernel_share(*distances, found.rows);
    }
    if (input.columns() < kFeaturesToJudge) return found;
    const Buffer<double> squares = column_squares(reader, found.rows.positions, context);
    const size_t few = std::clamp<size_t>(input.columns() / 5, 1, 10);
    found.features = outliers_among(squares, kOutlyingVariance, few, context);
    found.features.kernel_share = kernel_share(squares, found.features);
    return found;
  }
  bool operator==(const MeasureDominance&) const = default;
};

}  // namespace

std::shared_ptr<const Dominance> find_dominance(const CachedMatrix& input, const Context& context) {
  if (input.kind() != Kind::features) return nullptr;
  const auto summary = input.get(SummariseColumns{}, context);
  if (!(summary->spread > 0)) return nullptr;
  const bool rows_suspected = may_have_outlying_rows(input, *summary);
  if (!rows_suspected && !may_have_outlying_features(input, *summary)) return nullptr;
  return input.get(MeasureDominance{rows_suspected}, context);
}

}  // namespace similis
