// The measurements are averaged by condition once, and laid out so that a sphere's patterns are a
// few whole cache lines for each voxel.
#include <cmath>
#include <functional>

#include "algorithms/ranking.hpp"
#include "linalg/serial_blas.hpp"
#include "rdm/condensed.hpp"
#include "rdm/observations.hpp"
#include "rdm_inference/subjects.hpp"
#include "searchlight/spheres.hpp"

namespace similis::rdm {
namespace {

constexpr size_t kPanel = simd::kPanelRows<double>;
constexpr size_t kCentresPerTask = 64;

using ListVoxels = std::function<void(size_t sphere, std::vector<size_t>& voxels)>;

class SphereEstimator {
 public:
  SphereEstimator(const MatrixView& measurements, size_t spheres, const ListVoxels& list,
                  std::string_view method, const Design& design, const Context& context)
      : reader_(borrow_matrix(measurements)),
        estimator_(find_estimator(method)),
        design_(design),
        grouping_(design.conditions, measurements.rows, "condition"),
        places_(measurements.columns, kUnused) {
    if (conditions() < 2) refuse("an RDM needs at least 2 conditions, but there is ", conditions());
    // A wrong design would otherwise pass as a NaN in every sphere.
    const std::vector<double> ones(measurements.rows * 2, 1);
    estimate({ones.data(), measurements.rows, 2}, method, design);
    std::vector<size_t> voxels;
    for (size_t sphere = 0; sphere < spheres; ++sphere) {
      list(sphere, voxels);
      if (voxels.empty() || std::ranges::max(voxels) >= places_.size())
        refuse("sphere ", sphere, " is empty, or holds a voxel beyond the ", places_.size(),
               " of the data");
      for (const size_t voxel : voxels) places_[voxel] = 0;
    }
    if (has_means()) average(context);
  }

  [[nodiscard]] size_t conditions() const { return grouping_.sizes.size(); }

  /// `keeps_ties` is for RDMs that may be ranked.
  void run(const std::vector<size_t>& voxels, bool keeps_ties, Buffer<double>& scratch,
           double* entries, const Context& context) const {
    if (!has_means()) return run_in_general(voxels, entries);
    const size_t side = means_.columns();
    const size_t depth = voxels.size();
    if (scratch.size() < side * (side + depth)) scratch = {context.budget(), side * (side + depth)};
    double* products = scratch.data();
    double* panels = products + side * side;
    for (size_t panel = 0; panel < side; panel += kPanel) {
      double* lines = panels + panel * depth;
      for (size_t v = 0; v < depth; ++v)
        std::copy_n(means_.row(places_[voxels[v]]).data() + panel, kPanel, lines + v * kPanel);
      if (correlates()) centre_lines(lines, depth);
    }
    const size_t n = conditions();
    simd::typed<double>().dot_products({panels, panels, depth}, {n, n, side, true}, false,
                                       products);
    std::vector<double> selves(n);
    for (size_t i = 0; i < n; ++i)
      selves[i] = correlates() ? 1 / std::sqrt(products[i * side + i]) : products[i * side + i];
    const double share = 1 / real(depth);
    for (size_t i = 0; i + 1 < n; ++i) {
      const double* row = products + i * side;
      double* out = entries + pair_position(i, i + 1, n) - (i + 1);
      for (size_t j = i + 1; j < n && correlates(); ++j)
        out[j] = std::max(1 - row[j] * selves[i] * selves[j], 0.0);
      for (size_t j = i + 1; j < n && !correlates(); ++j)
        out[j] = std::max(selves[i] + selves[j] - 2 * row[j], 0.0) * share;
    }
    if (!keeps_ties ||
        std::ranges::none_of(voxels, [&](size_t voxel) { return repeats_[places_[voxel]] != 0; }))
      return;
    const double error = 4 * sum_rounding(depth);
    join_ties({entries, count_pairs(n)},
              correlates() ? Rounding{.absolute = error}
                           : Rounding{.cancelled = error * std::ranges::max(selves) * share},
              context);
  }

 private:
  static constexpr size_t kUnused = ~size_t{0};

  [[nodiscard]] bool correlates() const { return estimator_.kind == Estimator::Kind::correlation; }
  [[nodiscard]] bool has_means() const {
    return !estimator_.cross_validated && estimator_.kind != Estimator::Kind::poisson;
  }

  /// Values are measured from the first voxel, so that a flat pattern becomes exactly 0.
  static void centre_lines(double* lines, size_t depth) {
    std::array<double, kPanel> first{};
    std::array<double, kPanel> means{};
    std::copy_n(lines, kPanel, first.begin());
    for (size_t v = 0; v < depth; ++v) {
      for (size_t k = 0; k < kPanel; ++k) means[k] += lines[v * kPanel + k] - first[k];
    }
    for (double& mean : means) mean /= real(depth);
    for (size_t v = 0; v < depth; ++v) {
      for (size_t k = 0; k < kPanel; ++k)
        lines[v * kPanel + k] = (lines[v * kPanel + k] - first[k]) - means[k];
    }
  }

  /// Ties come from sparse or discrete data, whose voxels repeat values. Other spheres need no
  /// sort.
  static bool repeats_a_value(std::span<const double> means) {
    constexpr size_t kProbes = 4;
    for (size_t i = 0; i < std::min(kProbes, means.size()); ++i) {
      const auto copies = std::ranges::count(means, means[i]);
      if (copies > 1) return copies < std::ssize(means);
    }
    return false;
  }

  void average(const Context& context) {
    size_t used = 0;
    for (size_t& place : places_) place = place == kUnused ? kUnused : used++;
    context.require(real(used * round_up(conditions(), kPanel) * sizeof(double)));
    means_ = Matrix(used, round_up(conditions(), kPanel), context);
    repeats_.resize(used);
    const Range all{0, places_.size()};
    context.for_each(all.pieces(kBlockColumns), [&](size_t piece, size_t) {
      const Range voxels = all.piece(piece, kBlockColumns);
      if (std::ranges::all_of(std::span(&places_[voxels.begin], voxels.size),
                              [](size_t place) { return place == kUnused; }))
        return;
      Matrix means = group_means(read_block(*reader_, {{0, reader_->rows()}, voxels}, context),
                                 grouping_, context);
      if (!correlates()) remove_offset(means);
      for (size_t j = 0; j < voxels.size; ++j) {
        const size_t place = places_[voxels.begin + j];
        if (place == kUnused) continue;
        for (size_t i = 0; i < conditions(); ++i) means_(place, i) = means(i, j);
        repeats_[place] = repeats_a_value(means_.row(place).first(conditions())) ? 1 : 0;
      }
    });
  }

  void run_in_general(const std::vector<size_t>& voxels, double* entries) const {
    const Table sphere = read_table(*pick_columns(reader_, voxels));
    try {
      std::ranges::copy(
          estimate(sphere.view(), estimator_.name, design_, {}, {.threads = 1}).entries, entries);
    } catch (const std::invalid_argument&) {
      std::fill_n(entries, count_pairs(conditions()), kNaN);
    }
  }

  BlockReaderPtr reader_;
  const Estimator& estimator_;
  const Design& design_;
  Grouping grouping_;
  std::vector<size_t> places_;  ///< of each voxel among the rows of `means_`
  Matrix means_;
  std::vector<char> repeats_;  ///< for each row of `means_`
};

/// Calls take(sphere, entries) from several threads.
template <class Take>
void for_each_sphere(const SphereEstimator& estimator, size_t spheres, const ListVoxels& list,
                     bool keeps_ties, const Context& context, const Take& take) {
  const SerialBlas serial(kInfinity);
  const Range all{0, spheres};
  context.for_each(all.pieces(kCentresPerTask), [&](size_t task, size_t) {
    const Range some = all.piece(task, kCentresPerTask);
    std::vector<size_t> voxels;
    Buffer<double> scratch;
    for (size_t sphere = some.begin; sphere < some.end(); ++sphere) {
      context.checkpoint();
      list(sphere, voxels);
      Buffer<double> entries(context.budget(), count_pairs(estimator.conditions()));
      estimator.run(voxels, keeps_ties, scratch, entries.data(), context);
      take(sphere, std::move(entries));
    }
    context.advance(real(some.size) / real(spheres));
  });
}

}  // namespace

Table sphere_rdms(const MatrixView& measurements, const std::vector<std::vector<size_t>>& spheres,
                  std::string_view method, const Design& design, const Options& options) {
  Call call(options);
  const Context context(call);
  const ListVoxels list = [&](size_t sphere, std::vector<size_t>& voxels) {
    voxels = spheres[sphere];
  };
  const SphereEstimator estimator(measurements, spheres.size(), list, method, design, context);
  const size_t size = count_pairs(estimator.conditions());
  context.require(real(spheres.size()) * real(size * sizeof(double)));
  Table rdms{spheres.size(), size, std::vector<double>(spheres.size() * size)};
  for_each_sphere(estimator, spheres.size(), list, true, context,
                  [&](size_t sphere, const Buffer<double>& entries) {
                    std::ranges::copy(entries, &rdms.values[sphere * size]);
                  });
  call.finish();
  return rdms;
}

Table searchlight_scores(const MatrixView& measurements, const Searchlight& searchlight,
                         const std::vector<size_t>& centres, std::string_view method,
                         const Design& design, const MatrixView& models,
                         std::string_view comparison, const Options& options) {
  const SphereShape shape(searchlight);
  if (measurements.columns != searchlight.mask.size())
    refuse("the data have ", measurements.columns, " voxels, but the mask has ",
           searchlight.mask.size());
  Call call(options);
  const Context context(call);
  const ComparisonSettings settings;
  const Problem problem({}, models, comparison, settings, context);
  const ListVoxels list = [&](size_t sphere, std::vector<size_t>& voxels) {
    shape.list(centres[sphere], searchlight.truncate, voxels);
  };
  const SphereEstimator estimator(measurements, centres.size(), list, method, design, context);
  if (estimator.conditions() != problem.conditions)
    refuse("the events have ", estimator.conditions(), " conditions, but the models have ",
           problem.conditions);
  const Selection selection(problem.method, Counts(problem.conditions, 1), problem.observed);
  const Scorer scorer(problem.method, selection, {}, context);
  std::vector<Prepared> prepared;
  for (size_t m = 0; m < models.rows; ++m)
    prepared.push_back(scorer.select(problem.data.row(m), Scorer::Role::model, context));
  Table scores{models.rows, centres.size(), std::vector(models.rows * centres.size(), kNaN)};
  const Context alone = context.serial();
  for_each_sphere(
      estimator, centres.size(), list, problem.method.uses_ranks(), context,
      [&](size_t sphere, Buffer<double> entries) {
        if (!problem.observed.empty()) entries = selection.take(entries, alone);
        if (!std::isfinite(sum_of(entries))) return;
        const Prepared rdm = scorer.prepare(std::move(entries), Scorer::Role::data, alone);
        for (size_t m = 0; m < models.rows && !rdm.degenerate; ++m)
          scores.values[m * centres.size() + sphere] = scorer.score(prepared[m], rdm, alone);
      });
  call.finish();
  return scores;
}

}  // namespace similis::rdm
