// RDMs from complete, balanced measurements.
#include "rdm/estimate.hpp"

#include <cmath>
#include <set>

#include "algorithms/ranking.hpp"
#include "linalg/lapack.hpp"
#include "rdm/condensed.hpp"
#include "rdm/noise.hpp"
#include "simd/dispatch.hpp"
#include "support/text.hpp"

namespace similis::rdm {
namespace {

std::string name_of(const std::vector<std::string>& names, size_t index) {
  return index < names.size() ? concat("'", names[index], "'") : concat(index);
}

/// The folds, which by default are each condition's first rows, its second rows, and so on.
Grouping balanced_folds(const Design& design, const Grouping& conditions,
                        const Estimator& estimator) {
  if (design.conditions.empty())
    refuse(estimator.name, " needs the condition of each row (descriptor)");
  const char* remedy = "; calc_rdm_unbalanced takes such a design";
  std::vector<size_t> labels = design.folds;
  if (labels.empty()) {
    const auto [fewest, most] = std::ranges::minmax(conditions.sizes);
    if (fewest != most) {
      refuse("without folds (cv_descriptor), ", estimator.name,
             " needs as many rows of each condition, but they have from ", fewest, " to ", most,
             remedy);
    }
    labels = count_repeats(conditions);
  }
  Grouping folds(std::move(labels), conditions.of_row.size(), "folds");
  if (folds.sizes.size() < 2)
    refuse(estimator.name,
           " needs at least 2 folds, but there is 1; folds (cv_descriptor) are independent parts "
           "of the data, such as runs");
  for (size_t fold = 0; fold < folds.sizes.size(); ++fold) {
    std::vector<char> present(conditions.sizes.size());
    for (size_t row = 0; row < folds.of_row.size(); ++row) {
      if (folds.of_row[row] == fold) present[conditions.of_row[row]] = 1;
    }
    const auto absent = static_cast<size_t>(std::ranges::find(present, 0) - present.begin());
    if (absent == present.size()) continue;
    refuse(estimator.name, " needs every condition in every fold, but fold ",
           name_of(design.fold_names, fold), " lacks condition ",
           name_of(design.condition_names, absent), remedy);
  }
  return folds;
}

Matrix invert_noise(Matrix matrix) {
  std::optional<Matrix> inverse = invert_positive_definite(std::move(matrix));
  if (!inverse) refuse("each fold's noise precision must be positive definite, but one is not");
  return std::move(*inverse);
}

/// Each pair of folds uses the inverse of the mean of their covariances, which stays diagonal if
/// all are. Returns the rounding, as add_difference_products does.
Rounding add_with_fold_noise(const std::vector<Matrix>& patterns,
                             const std::vector<NoisePrecision>& noise, std::span<double> entries,
                             const Context& context) {
  const size_t p = patterns.front().columns();
  const bool diagonal = std::ranges::all_of(noise, &NoisePrecision::is_diagonal);
  const size_t rows = diagonal ? 1 : p;
  const auto invert = [&](Matrix matrix) {
    if (!diagonal) return invert_noise(std::move(matrix));
    for (double& value : matrix) {
      if (value <= 0) refuse("each fold's noise precision must be positive, but one holds ", value);
      value = 1 / value;
    }
    return matrix;
  };
  std::vector<Matrix> covariances;
  covariances.reserve(noise.size());
  for (const NoisePrecision& precision : noise) {
    covariances.push_back(invert(Matrix::of(
        rows, p, context, [&](size_t i, size_t j) { return precision.at(diagonal ? j : i, j); })));
  }
  const double pairs = real(count_pairs(patterns.size()));
  Rounding rounding;
  for_each_pair(patterns.size(), [&](size_t, size_t f, size_t g) {
    const Matrix pooled = invert(Matrix::of(rows, p, context, [&](size_t i, size_t j) {
      return (covariances[f](i, j) + covariances[g](i, j)) / 2;
    }));
    rounding += add_difference_products(
        NoisePrecision(pooled.view(), p, context).apply(patterns[f], context), patterns[g],
        1 / (pairs * real(p)), entries, context.step(1 / pairs));
  });
  return rounding;
}

void remove_row_means(Matrix& values) {
  for (size_t i = 0; i < values.rows(); ++i) {
    const double mean =
        simd::loops().sum(values.row(i).data(), values.columns()) / real(values.columns());
    for (double& value : values.row(i)) value -= mean;
  }
}

/// Overwrites each row that holds a NaN with a complete one, which leaves the scale of the data as
/// it is. Returns the conditions of those rows.
std::vector<size_t> fill_incomplete_rows(Matrix& values, const Grouping& conditions) {
  std::vector<size_t> incomplete;
  std::optional<size_t> complete;
  for (size_t row = 0; row < values.rows(); ++row) {
    if (std::isnan(sum_of(values.row(row)))) {
      incomplete.push_back(row);
    } else {
      complete = row;
    }
  }
  std::set<size_t> missing;
  for (const size_t row : incomplete) {
    for (size_t j = 0; j < values.columns(); ++j)
      values(row, j) = complete ? values(*complete, j) : 1;
    missing.insert(conditions.of_row[row]);
  }
  return {missing.begin(), missing.end()};
}

class BalancedEstimate {
 public:
  BalancedEstimate(const MatrixView& measurements, const Estimator& estimator, const Design& design,
                   const EstimationSettings& settings, const Context& context)
      : estimator_(estimator),
        context_(context),
        values_(read_finite(measurements, "the measurements",
                            settings.allow_missing && settings.noise_method.empty(), context)),
        conditions_(design.conditions, values_.rows(), "conditions"),
        prior_(read_prior(settings)),
        noise_method_(settings.noise_method) {
    check_noise_method(estimator, settings);
    if (settings.allow_missing) missing_ = fill_incomplete_rows(values_, conditions_);
    // Rows without their means would have a singular covariance.
    if (!noise_method_.empty()) measured_ = values_.copy(context);
    if (estimator.kind == Estimator::Kind::product) {
      remove_offset(values_);
      if (settings.remove_mean) remove_row_means(values_);
    }
    if (estimator.cross_validated) folds_ = balanced_folds(design, conditions_, estimator);
    if (!estimator.takes_noise) return;
    if (settings.noise.size() > 1 && (!folds_ || settings.noise.size() != folds_->sizes.size())) {
      refuse(estimator.name, " takes one noise precision",
             folds_ ? concat(", or one for each of the ", folds_->sizes.size(), " folds") : "",
             ", but there are ", settings.noise.size());
    }
    for (const MatrixView& matrix : settings.noise)
      noise_.emplace_back(matrix, values_.columns(), context);
  }

  [[nodiscard]] Estimate run() const {
    Estimate result{
        std::vector<double>(count_pairs(conditions_.sizes.size())), estimator_.measure, {}};
    const Rounding rounding =
        folds_ ? cross_validate(*folds_, result.entries) : compare_means(result);
    blank_missing(result);
    join_ties(result.entries, rounding, context_);
    return result;
  }

 private:
  void blank_missing(Estimate& result) const {
    const size_t n = conditions_.sizes.size();
    for (const size_t i : missing_) {
      std::erase(result.flat_conditions, i);
      for (size_t j = 0; j < n; ++j) {
        if (j != i) result.entries[pair_position(std::min(i, j), std::max(i, j), n)] = kNaN;
      }
    }
    result.missing_conditions = missing_;
  }

  Rounding compare_means(Estimate& result) const {
    const Matrix patterns = group_means(values_, conditions_, context_);
    const auto input = std::make_shared<CachedMatrix>(input_over(patterns.view()));
    if (!noise_method_.empty()) {
      const Matrix precision =
          estimate_precision(measured_.view(), {noise_method_, conditions_.of_row}, context_);
      return add_products(weigh(patterns, precision), patterns, 1, result.entries);
    }
    if (estimator_.kind == Estimator::Kind::correlation) {
      const UnitRows unit = unit_rows(input, true, context_);
      const Dissimilarities distances = cosine_distances(unit, context_);
      std::ranges::copy(distances.entries, result.entries.begin());
      result.flat_conditions = unit.flat;
      return distances.rounding;
    }
    if (estimator_.kind == Estimator::Kind::product && noise_.empty()) {
      const Dissimilarities squares = squared_distances(*input, context_);
      std::ranges::transform(squares.entries, result.entries.begin(), [&](double square) {
        return square * squares.unit / real(values_.columns());
      });
      result.measure = find_estimator("euclidean").measure;
      return squares.rounding.times(squares.unit / real(values_.columns()));
    }
    return add_products(patterns, patterns, 1, result.entries);
  }

  [[nodiscard]] Matrix weigh(const Matrix& patterns, const Matrix& precision) const {
    return NoisePrecision(precision.view(), patterns.columns(), context_).apply(patterns, context_);
  }

  Rounding add_products(const Matrix& a, const Matrix& b, double share,
                        std::span<double> entries) const {
    const auto add = [&](const Matrix& left, const Matrix& right) {
      return add_difference_products(left, right, share / real(values_.columns()), entries,
                                     context_.step(share));
    };
    if (estimator_.kind == Estimator::Kind::poisson)
      return add(poisson_changes(a, prior_, false, context_),
                 poisson_changes(b, prior_, true, context_));
    return noise_.empty() ? add(a, b) : add(noise_.front().apply(a, context_), b);
  }

  Rounding cross_validate(const Grouping& folds, std::span<double> entries) const {
    const auto patterns = [&](size_t fold, bool inside) {
      return group_means(values_, conditions_, context_,
                         [&](size_t row) { return (folds.of_row[row] == fold) == inside; });
    };
    std::vector<Matrix> by_fold;
    Rounding rounding;
    for (size_t fold = 0; fold < folds.sizes.size(); ++fold) {
      if (noise_.size() > 1) {
        by_fold.push_back(patterns(fold, true));
        continue;
      }
      Matrix training = patterns(fold, false);
      if (!noise_method_.empty())
        training = weigh(training, training_precision(measured_, conditions_, folds, fold,
                                                      noise_method_, context_));
      rounding +=
          add_products(training, patterns(fold, true), 1 / real(folds.sizes.size()), entries);
    }
    return noise_.size() > 1 ? add_with_fold_noise(by_fold, noise_, entries, context_) : rounding;
  }

  const Estimator& estimator_;
  const Context& context_;
  Matrix values_;
  Grouping conditions_;
  PoissonPrior prior_;
  std::string noise_method_;
  Matrix measured_;  ///< the values as given, if the noise is estimated from them
  std::optional<Grouping> folds_;
  std::vector<NoisePrecision> noise_;
  std::vector<size_t> missing_;
};

}  // namespace

Estimate estimate_from_means(const MatrixView& measurements, const Estimator& estimator,
                             const Design& design, const EstimationSettings& settings,
                             const Context& context) {
  return BalancedEstimate(measurements, estimator, design, settings, context).run();
}

Estimate estimate(const MatrixView& measurements, std::string_view method, const Design& design,
                  const EstimationSettings& settings, const Options& options) {
  return run_estimator(measurements, options, [&](const Context& context) {
    return estimate_from_means(measurements, find_estimator(method), design, settings, context);
  });
}

}  // namespace similis::rdm
