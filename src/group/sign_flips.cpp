// The test of a group's maps by flips of their signs.
#include <cmath>
#include <optional>

#include "group/enhancer.hpp"
#include "group/flipped_maps.hpp"
#include "inference/distributions.hpp"
#include "support/random.hpp"
#include "support/text.hpp"

namespace similis::group {
namespace {

void check_settings(const MatrixView& maps, const Settings& settings) {
  constexpr double kLargestPower = 10;
  if (maps.rows < 2) refuse("a group test needs at least 2 subjects, not ", maps.rows);
  if (settings.flips == 0) refuse("a group test needs at least 1 flip");
  if (!std::isfinite(settings.chance)) refuse("chance must be finite, not ", settings.chance);
  if (settings.threshold && settings.correction != Correction::cluster)
    refuse(
        "a threshold forms clusters, so it goes only with the correction 'cluster'; choose that, "
        "or leave the threshold out");
  if (settings.threshold && !(*settings.threshold >= 0 && std::isfinite(*settings.threshold)))
    refuse("the threshold is a size of t, so it must be at least 0, not ", *settings.threshold);
  for (const double power : {settings.extent_power, settings.height_power}) {
    if (!(power >= 0 && power <= kLargestPower))
      refuse("the powers of TFCE must lie between 0 and ", kLargestPower, ", not ", power);
  }
  if (settings.step != 0 && !(settings.step >= 1e-9 && settings.step <= 1e9))
    refuse("the step of TFCE must be 0, or lie between 1e-9 and 1e9, not ", settings.step);
  const Settings usual;
  if (settings.correction != Correction::tfce &&
      (settings.step != usual.step || settings.extent_power != usual.extent_power ||
       settings.height_power != usual.height_power))
    refuse("a step and powers go only with the correction 'tfce'; choose that, or leave them out");
}

/// The edges between the columns that are tested.
Adjacency adjacency_among(const std::vector<size_t>& columns, size_t count,
                          const std::vector<Edge>& edges) {
  std::vector<size_t> points(count, count);
  for (size_t point = 0; point < columns.size(); ++point) points[columns[point]] = point;
  std::vector<Edge> kept;
  for (const auto& [a, b] : edges) {
    if (std::max(a, b) >= count)
      refuse("the adjacency has a point ", std::max(a, b), ", but the maps have only ", count);
    if (points[a] < count && points[b] < count) kept.push_back({points[a], points[b]});
  }
  return {columns.size(), kept};
}

class FlipTest {
 public:
  FlipTest(const MatrixView& maps, const std::vector<Edge>& edges, const Settings& settings,
           MapTest& test, const Context& context)
      : settings_(settings),
        test_(test),
        subjects_(maps.rows),
        maps_(maps, settings.chance, test, context),
        adjacency_(adjacency_among(maps_.columns(), maps.columns, edges)) {
    if (settings.alternative != Alternative::less) directions_.push_back(1);
    if (settings.alternative != Alternative::greater) directions_.push_back(-1);
    if (settings.correction == Correction::tfce) weights_.emplace(settings, points());
    test.threshold = kNaN;
    if (settings.correction == Correction::cluster) {
      test.threshold = settings.threshold.value_or(
          student_critical(0.05 / real(directions_.size()), real(subjects_ - 1)));
      floor_ = maps_.cosine_of(test.threshold);
    }
    // With both directions, a flip and its opposite have the same largest statistic.
    const size_t free_signs = subjects_ - (directions_.size() - 1);
    test.exact = free_signs < 63 && (std::uint64_t{1} << free_signs) <= settings.flips;
    const size_t flips = test.exact ? size_t{1} << free_signs : settings.flips;
    context.require(2 * real(flips) * sizeof(double));
    test.null.resize(flips);
  }

  void draw_null(const Context& outer) {
    const size_t tile = kBatch * maps_.stride();
    const Context context =
        outer.with_scratch(real(tile * sizeof(double) + points() * Enhancer::kBytesPerPoint));
    Scratch<double> tiles(context, tile);
    std::vector<Enhancer> enhancers(context.threads(), make_enhancer());
    const Context alone = context.serial();
    const Range all{0, test_.null.size()};
    context.for_each(all.pieces(kBatch), [&](size_t batch, size_t slot) {
      const Range flips = all.piece(batch, kBatch);
      maps_.cosines(signs_of(flips), tiles[slot]);
      for (size_t k = 0; k < flips.size; ++k) {
        test_.null[flips.begin + k] =
            largest({tiles[slot] + k * maps_.stride(), points()}, enhancers[slot], alone);
      }
      context.advance(real(flips.size) / real(all.size));
    });
  }

  void conclude(const Context& context) {
    sorted_null_ = test_.null;
    std::ranges::sort(sorted_null_);
    Buffer<double> tile(context.budget(), kBatch * maps_.stride());
    maps_.cosines(signs_of({}), tile.data());
    const std::span<const double> cosines(tile.data(), points());
    test_.statistics.assign(test_.t.size(), kNaN);
    test_.p_values.assign(test_.t.size(), kNaN);
    for (size_t point = 0; point < points(); ++point)
      set(point, settings_.correction == Correction::max ? maps_.t_of(cosines[point]) : 0);
    if (settings_.correction == Correction::max) return;
    Enhancer enhancer = make_enhancer();
    for (const double direction : directions_) {
      const auto raised = enhance(cosines, direction, enhancer, context);
      for (const Raised& one : raised) set(one.point, direction * one.statistic);
      if (settings_.correction == Correction::cluster) list_clusters(raised);
    }
    std::ranges::stable_sort(test_.clusters, {},
                             [](const Cluster& cluster) { return -std::abs(cluster.mass); });
  }

 private:
  static constexpr size_t kBatch = FlippedMaps::kBatch;

  [[nodiscard]] size_t points() const { return maps_.columns().size(); }
  [[nodiscard]] Enhancer make_enhancer() const {
    return {adjacency_, weights_ ? &*weights_ : nullptr};
  }

  /// A panel of these flips. Its other columns flip nothing.
  [[nodiscard]] std::vector<double> signs_of(Range flips) const {
    std::vector<double> signs(subjects_ * kBatch, 1);
    for (size_t k = 0; k < flips.size; ++k) {
      Random random(settings_.seed, flips.begin + k);
      std::uint64_t bits = flips.begin + k;
      for (size_t s = 0; s < subjects_; ++s, bits >>= 1U) {
        if (!test_.exact && s % 64 == 0) bits = random.bits();
        signs[s * kBatch + k] = 1 - 2 * static_cast<double>(bits & 1U);
      }
    }
    return signs;
  }

  std::span<const Raised> enhance(std::span<const double> cosines, double direction,
                                  Enhancer& enhancer, const Context& context) const {
    for (size_t point = 0; point < cosines.size(); ++point) {
      const double cosine = direction * cosines[point];
      if (cosine > floor_) enhancer.raise(point, maps_.t_of(cosine));
    }
    return enhancer.finish(context);
  }

  double largest(std::span<const double> cosines, Enhancer& enhancer,
                 const Context& context) const {
    if (settings_.correction == Correction::max) {
      const auto [least, greatest] = simd::loops().bounds(cosines.data(), cosines.size());
      return std::max(oriented(maps_.t_of(least)), oriented(maps_.t_of(greatest)));
    }
    double most = 0;
    for (const double direction : directions_) {
      for (const Raised& one : enhance(cosines, direction, enhancer, context))
        most = std::max(most, one.statistic);
    }
    return most;
  }

  [[nodiscard]] double oriented(double statistic) const {
    return std::max(directions_.front() * statistic, directions_.back() * statistic);
  }

  void set(size_t point, double statistic) {
    constexpr double kTieSlack = 1e-10;  // flips of discrete data tie, whatever the rounding
    const double least = oriented(statistic) - kTieSlack * std::max(std::abs(statistic), 1e-3);
    const auto reached = sorted_null_.end() - std::ranges::lower_bound(sorted_null_, least);
    const double own = test_.exact ? 0 : 1;
    const size_t column = maps_.columns()[point];
    test_.statistics[column] = statistic;
    test_.p_values[column] =
        (own + static_cast<double>(reached)) / (own + real(sorted_null_.size()));
  }

  /// The points are in ascending order, and each lies below a later one of its cluster.
  void list_clusters(std::span<const Raised> raised) {
    std::vector<size_t> numbers(raised.size());
    for (size_t k = raised.size(); k-- > 0;) {
      const size_t column = maps_.columns()[raised[k].point];
      numbers[k] = raised[k].above == k ? test_.clusters.size() : numbers[raised[k].above];
      if (raised[k].above == k)
        test_.clusters.push_back({{}, test_.statistics[column], test_.p_values[column]});
    }
    for (size_t k = 0; k < raised.size(); ++k)
      test_.clusters[numbers[k]].points.push_back(maps_.columns()[raised[k].point]);
  }

  const Settings& settings_;
  MapTest& test_;
  size_t subjects_;
  FlippedMaps maps_;
  Adjacency adjacency_;
  std::vector<double> directions_;  ///< 1, −1 or both
  std::optional<TfceWeights> weights_;
  double floor_ = 0;  ///< the cosine that a point must exceed to be in a cluster
  std::vector<double> sorted_null_;
};

}  // namespace

MapTest sign_flip_test(const MatrixView& maps, const std::vector<Edge>& edges,
                       const Settings& settings, const Options& options) {
  check_settings(maps, settings);
  Call call(options, real(maps.rows) * real(maps.columns) * real(settings.flips));
  const Context context(call);
  MapTest test{};
  FlipTest flips(maps, edges, settings, test, context);
  flips.draw_null(context);
  flips.conclude(context);
  call.finish();
  return test;
}

}  // namespace similis::group
