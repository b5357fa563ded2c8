// RDMs from the mean similarity between single rows, for designs with empty cells or missing
// values.
//
// Missing values are stored as 0, so one matrix product gives each pair's sum over the channels
// that both rows have. What else a pair needs is corrected over the few channels that only one has.
#include <cmath>

#include "algorithms/ranking.hpp"
#include "linalg/lapack.hpp"
#include "rdm/condensed.hpp"
#include "rdm/estimate.hpp"
#include "rdm/noise.hpp"
#include "simd/dispatch.hpp"
#include "support/text.hpp"

namespace similis::rdm {
namespace {

using Channels = std::vector<size_t>;

class RowSimilarity {
 public:
  RowSimilarity(Matrix values, const Estimator& estimator, const EstimationSettings& settings,
                bool cross_validated, const Context& context)
      : kind_(estimator.kind), left_(std::move(values)), missing_(left_.rows()) {
    for (size_t a = 0; a < left_.rows(); ++a) {
      for (size_t j = 0; j < left_.columns(); ++j) {
        if (std::isnan(left_(a, j))) missing_[a].push_back(j);
      }
    }
    if (kind_ == Estimator::Kind::poisson) {
      right_ = poisson_rates(left_, read_prior(settings), true, context);
      left_ = poisson_rates(left_, read_prior(settings), false, context);
    } else if (kind_ == Estimator::Kind::correlation) {
      for (size_t a = 0; a < left_.rows(); ++a) measure_from_first(left_.row(a));
    } else if (!cross_validated && std::ranges::all_of(missing_, &Channels::empty)) {
      remove_offset(left_);  // in this case an offset cannot change the result
    }
    for (Matrix* matrix : {&left_, &right_})
      std::ranges::replace_if(
          *matrix, [](double x) { return std::isnan(x); }, 0);
    if (estimator.takes_noise && !settings.noise.empty()) {
      if (settings.noise.size() > 1)
        refuse("an unbalanced design takes one noise precision, not ", settings.noise.size());
      right_ =
          noise_.emplace(settings.noise.front(), left_.columns(), context).apply(left_, context);
    }
    for (size_t a = 0; a < left_.rows(); ++a) {
      sums_.push_back(simd::loops().sum(left_.row(a).data(), left_.columns()));
      selves_.push_back(
          simd::typed<double>().dot(left_.row(a).data(), right().row(a).data(), left_.columns()));
    }
  }

  [[nodiscard]] Matrix products(Range rows, const Context& context) const {
    return multiply(left_.part(rows, {0, left_.columns()}), transposed(right()), context);
  }

  struct Term {
    double similarity;
    size_t channels;
  };

  /// The Poisson term is not symmetric, but its sum over (a, b) and (b, a) is right.
  Term operator()(size_t a, size_t b, double product) {
    only_a_.clear();
    only_b_.clear();
    std::ranges::set_difference(missing_[b], missing_[a], std::back_inserter(only_a_));
    std::ranges::set_difference(missing_[a], missing_[b], std::back_inserter(only_b_));
    const size_t shared = left_.columns() - missing_[a].size() - only_a_.size();
    const Moments x = moments(a, only_a_);
    const Moments y = moments(b, only_b_);
    const double w = real(shared);
    if (kind_ == Estimator::Kind::poisson) return {(product - (x.self + y.self) / 2) / w, shared};
    if (kind_ == Estimator::Kind::product) return {(product + noise_correction(a, b)) / w, shared};
    const double x_spread = x.self - x.sum * x.sum / w;
    const double y_spread = y.self - y.sum * y.sum / w;
    if (x_spread <= 1e-13 * selves_[a] || y_spread <= 1e-13 * selves_[b]) return {kNaN, shared};
    return {(product - x.sum * y.sum / w) / (2 * std::sqrt(x_spread) * std::sqrt(y_spread)),
            shared};
  }

  [[nodiscard]] bool is_flat(size_t a) const {
    return kind_ == Estimator::Kind::correlation && selves_[a] == 0 &&
           missing_[a].size() < left_.columns();
  }

  /// The size of the terms that cancel within a Poisson similarity.
  [[nodiscard]] double cancelled() const {
    if (kind_ != Estimator::Kind::poisson) return 0;
    const auto [least, greatest] = std::ranges::minmax(selves_);
    return std::max(-least, greatest) / real(left_.columns());
  }

 private:
  struct Moments {
    double sum;
    double self;
  };

  static void measure_from_first(std::span<double> row) {
    const auto first = std::ranges::find_if(row, [](double x) { return !std::isnan(x); });
    const double origin = first == row.end() ? 0 : *first;
    for (double& value : row) value -= origin;
  }

  [[nodiscard]] const Matrix& right() const { return right_.size() > 0 ? right_ : left_; }

  [[nodiscard]] Moments moments(size_t a, const Channels& unshared) const {
    Moments moments{sums_[a], selves_[a]};
    for (const size_t j : unshared) {
      moments.sum -= left_(a, j);
      moments.self -= left_(a, j) * right()(a, j);
    }
    return moments;
  }

  /// A precision that mixes channels carries the unshared ones into the product.
  [[nodiscard]] double noise_correction(size_t a, size_t b) const {
    if (!noise_ || noise_->is_diagonal()) return 0;
    double correction = 0;
    for (const size_t j : only_b_) correction -= left_(b, j) * right_(a, j);
    for (const size_t i : only_a_) {
      correction -= left_(a, i) * right_(b, i);
      for (const size_t j : only_b_) correction += left_(a, i) * noise_->at(i, j) * left_(b, j);
    }
    return correction;
  }

  Estimator::Kind kind_;
  Matrix left_;
  Matrix
      right_;  ///< the logarithms, or the rows times the precision; empty if it would equal left_
  std::vector<Channels> missing_;
  std::optional<NoisePrecision> noise_;
  std::vector<double> sums_;
  std::vector<double> selves_;
  Channels only_a_;
  Channels only_b_;
};

Estimate average_similarities(const MatrixView& measurements, const Estimator& estimator,
                              const Design& design, const EstimationSettings& settings,
                              const Context& context) {
  Matrix values = read_finite(measurements, "the measurements", true, context);
  const Range rows{0, values.rows()};
  const size_t terms = values.columns() + rows.size;
  const Grouping conditions(design.conditions, rows.size, "conditions");
  const Grouping folds(design.folds, rows.size, "folds");
  const bool cross_validated = estimator.cross_validated || !design.folds.empty();
  RowSimilarity similarity(std::move(values), estimator, settings, cross_validated, context);

  constexpr size_t kStripRows = 256;
  const size_t n = conditions.sizes.size();
  Matrix sums(n, n, context);
  Matrix weights(n, n, context);
  Estimate result{std::vector<double>(count_pairs(n)), estimator.measure, {}};
  for (size_t piece = 0; piece < rows.pieces(kStripRows); ++piece) {
    const Range strip = rows.piece(piece, kStripRows);
    const Matrix products = similarity.products(strip, context);
    for (size_t a = strip.begin; a < strip.end(); ++a) {
      context.checkpoint();
      const size_t i = conditions.of_row[a];
      if (similarity.is_flat(a) && std::ranges::count(result.flat_conditions, i) == 0)
        result.flat_conditions.push_back(i);
      for (size_t b = 0; b < rows.size; ++b) {
        if (cross_validated && folds.of_row[a] == folds.of_row[b]) continue;
        const auto [value, channels] = similarity(a, b, products(a - strip.begin, b));
        if (channels == 0) continue;
        const double weight = settings.equal_weights ? 1 : real(channels);
        sums(i, conditions.of_row[b]) += weight * value;
        weights(i, conditions.of_row[b]) += weight;
      }
    }
    context.advance(real(strip.size) / real(rows.size));
  }
  const auto mean = [&](size_t i, size_t j) { return sums(i, j) / weights(i, j); };  // NaN if empty
  for_each_pair(n, [&](size_t position, size_t i, size_t j) {
    result.entries[position] = (mean(i, i) - mean(i, j)) + (mean(j, j) - mean(j, i));
  });
  double least = kInfinity;
  double largest = similarity.cancelled();
  for (size_t i = 0; i < n; ++i) {
    for (size_t j = 0; j < n; ++j) largest = std::fmax(largest, std::abs(mean(i, j)));
    if (mean(i, i) != 0) least = std::fmin(least, std::abs(mean(i, i)));
  }
  const double share = 4 * sum_rounding(terms);
  join_ties(result.entries,
            {.absolute = least < kInfinity ? share * least : 0, .cancelled = share * largest},
            context);
  return result;
}

/// Products of test and training patterns for one pair of conditions.
struct FoldSums {
  double sum = 0;
  double share = 0;  ///< how many times the distance `sum` is expected to be
  double folds = 0;

  void add(double product, double expected) {
    sum += product;
    share += expected;
    ++folds;
  }
};

struct ContrastSums {
  FoldSums both;  ///< from the test folds that hold both conditions
  FoldSums first;
  FoldSums second;

  /// NaN unless each condition has been tested.
  [[nodiscard]] double distance() const {
    if (both.folds > 0) return both.sum / both.share;
    return (first.sum / first.folds + second.sum / second.folds) /
           (first.share / first.folds + second.share / second.folds);
  }
};

/// Each fold has a precision of its own, so an offset would not cancel between the means of row
/// products. Only differences are multiplied: that of the training means, by that of the test
/// means. A condition that is tested without the other is measured from the mean of the training
/// rows of both, whose noise is uncorrelated with that of their difference.
std::vector<double> with_training_noise(Matrix values, const Grouping& conditions,
                                        const Grouping& folds, const std::string& method,
                                        const Context& context) {
  const size_t n = conditions.sizes.size();
  const size_t p = values.columns();
  remove_offset(values);
  Buffer<ContrastSums> pairs(context.budget(), count_pairs(n), ContrastSums{});
  for (size_t fold = 0; fold < folds.sizes.size(); ++fold) {
    const auto means = [&](bool inside) {
      return group_means(values, conditions, context,
                         [&](size_t row) { return (folds.of_row[row] == fold) == inside; });
    };
    std::vector<size_t> trained = conditions.sizes;
    for (size_t row = 0; row < values.rows(); ++row) {
      if (folds.of_row[row] == fold) --trained[conditions.of_row[row]];
    }
    const Matrix precision = training_precision(values, conditions, folds, fold, method, context);
    const Matrix training = means(false);
    const Matrix weighted = NoisePrecision(precision.view(), p, context).apply(training, context);
    const Matrix across = multiply(means(true), transposed(weighted), context);
    const Matrix within = multiply(training, transposed(weighted), context);
    for_each_pair(n, [&](size_t position, size_t i, size_t j) {
      if (trained[i] == 0 || trained[j] == 0) return;
      const auto along = [&](const Matrix& products, size_t k) {
        return (products(k, i) - products(k, j)) / real(p);
      };
      const bool tests_i = trained[i] < conditions.sizes[i];
      const bool tests_j = trained[j] < conditions.sizes[j];
      const double share = real(trained[i]) / real(trained[i] + trained[j]);
      const double centre = share * along(within, i) + (1 - share) * along(within, j);
      if (tests_i && tests_j) pairs[position].both.add(along(across, i) - along(across, j), 1);
      if (tests_i) pairs[position].first.add(along(across, i) - centre, 1 - share);
      if (tests_j) pairs[position].second.add(centre - along(across, j), share);
    });
    context.advance(1 / real(folds.sizes.size()));
  }
  std::vector<double> entries(pairs.size());
  std::ranges::transform(pairs, entries.begin(), &ContrastSums::distance);
  return entries;
}

Estimate with_estimated_noise(const MatrixView& measurements, const Estimator& estimator,
                              const Design& design, EstimationSettings settings,
                              const Context& context) {
  Matrix values = read_finite(measurements, "the measurements", true, context);
  if (std::ranges::any_of(values, [](double x) { return std::isnan(x); })) {
    refuse_as(ErrorKind::missing_values,
              "noise cannot be estimated from measurements that hold NaN; drop those rows or "
              "channels, leave the noise out, or pass a precision from independent residuals");
  }
  const Grouping conditions(design.conditions, values.rows(), "conditions");
  if (estimator.cross_validated || !design.folds.empty()) {
    // A fold for each row, the usual default, would take a precision for each row.
    const Grouping folds(design.folds.empty() ? count_repeats(conditions) : design.folds,
                         values.rows(), "folds");
    return {
        with_training_noise(std::move(values), conditions, folds, settings.noise_method, context),
        estimator.measure,
        {}};
  }
  const Matrix precision =
      estimate_precision(measurements, {settings.noise_method, conditions.of_row}, context);
  settings.noise = {precision.view()};
  return average_similarities(measurements, estimator, design, settings, context);
}

}  // namespace

Estimate estimate_from_pairs(const MatrixView& measurements, const Estimator& estimator,
                             const Design& design, const EstimationSettings& settings,
                             const Context& context) {
  check_noise_method(estimator, settings);
  return settings.noise_method.empty()
             ? average_similarities(measurements, estimator, design, settings, context)
             : with_estimated_noise(measurements, estimator, design, settings, context);
}

Estimate estimate_unbalanced(const MatrixView& measurements, std::string_view method,
                             const Design& design, const EstimationSettings& settings,
                             const Options& options) {
  return run_estimator(measurements, options, [&](const Context& context) {
    return estimate_from_pairs(measurements, find_estimator(method), design, settings, context);
  });
}

}  // namespace similis::rdm
