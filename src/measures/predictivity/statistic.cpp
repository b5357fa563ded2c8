#include "measures/predictivity/statistic.hpp"

#include <cmath>

#include "algorithms/kendall.hpp"
#include "rdm/dissimilarities.hpp"
#include "representation/split.hpp"

namespace similis {
namespace {

std::vector<double> column_products(const Matrix& a, const Matrix& b) {
  std::vector<double> sums(a.columns());
  for (size_t i = 0; i < a.rows(); ++i) {
    for (size_t j = 0; j < a.columns(); ++j) sums[j] += a(i, j) * b(i, j);
  }
  return sums;
}

std::vector<double> column_correlations(Matrix predicted, Matrix truth) {
  constexpr double kRounding = 1e-11;  // equal rows of X need not give the very same bits
  std::vector<double> factors;
  for (const auto [least, greatest] : column_bounds(predicted)) {
    const bool varies = greatest - least > kRounding * std::max(-least, greatest);
    factors.push_back(varies ? unit_scale(greatest - least) : 0);
  }
  for (size_t i = 0; i < predicted.rows(); ++i) {
    for (size_t j = 0; j < predicted.columns(); ++j) predicted(i, j) *= factors[j];
  }
  centre(predicted);
  centre(truth);
  std::vector<double> correlations = column_products(predicted, truth);
  const std::vector<double> first = column_products(predicted, predicted);
  const std::vector<double> second = column_products(truth, truth);
  for (size_t j = 0; j < correlations.size(); ++j) {
    const double lengths = std::sqrt(first[j]) * std::sqrt(second[j]);
    correlations[j] = lengths > 0 ? std::clamp(correlations[j] / lengths, -1.0, 1.0) : kNaN;
  }
  return correlations;
}

Ordering order_row_correlations(Matrix rows, std::span<const double> origin, const char* whose,
                                const Context& context) {
  for (size_t i = 0; i < rows.rows(); ++i) add_scaled(origin, 1, rows.row(i));
  const CachedMatrix input = input_over(rows.view());
  const rdm::UnitRows unit = rdm::unit_rows(unowned(input), true, context);
  if (!unit.flat.empty())
    throw Undefined(
        concat("a ", whose, " row is constant, so it has no correlation with the others"));
  const rdm::Dissimilarities rdm = rdm::cosine_distances(unit, context);
  // The definition keeps 12 decimals, which also covers the rounding of a fit.
  Ordering ordering(rdm.entries, context, {.absolute = 1e-12});
  if (ordering.is_constant())
    throw Undefined(concat("all correlations between ", whose, " rows are equal"));
  return ordering;
}

}  // namespace

Targets::Targets(const CachedMatrix& input, Range columns, bool intercept, const Context& context)
    : scaled(input, intercept ? Origin::first_row : Origin::zero, context),
      columns(columns),
      origin(columns.size) {
  if (!intercept) return;
  const auto summary = input.get(SummariseColumns{}, context);
  add_scaled({&summary->first[columns.begin], columns.size}, scaled.scale(), origin);
}

std::vector<simd::Bounds> column_bounds(const Matrix& matrix) {
  std::vector<double> least(matrix.columns(), kInfinity);
  std::vector<double> greatest(matrix.columns(), -kInfinity);
  for (size_t i = 0; i < matrix.rows(); ++i) {
    for (size_t j = 0; j < matrix.columns(); ++j) {
      least[j] = std::min(least[j], matrix(i, j));
      greatest[j] = std::max(greatest[j], matrix(i, j));
    }
  }
  std::vector<simd::Bounds> bounds(matrix.columns());
  for (size_t j = 0; j < bounds.size(); ++j) bounds[j] = {least[j], greatest[j]};
  return bounds;
}

double average(std::vector<double> values, bool median) {
  std::erase_if(values, [](double value) { return std::isnan(value); });
  if (values.empty()) return kNaN;
  if (!median) return sum_of(values) / real(values.size());
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return values.size() % 2 == 1 ? *middle
                                : (*middle + *std::max_element(values.begin(), middle)) / 2;
}

Token FitStatistic::token() {
  return Token::phrase(
             "statistic",
             {{Type::pearsonr, "pearsonr", "each target's correlation with its prediction"},
              {Type::pearsonr2, "pearsonr2",
               "the square of each target's correlation with its prediction"},
              {Type::r2, "r2",
               "1 − SSE/SST of each target: SSE sums the squared errors, and SST the squared "
               "deviations from the test rows' own mean; it can be negative"},
              {Type::rdm_kendall, "rdm_kendall",
               "Kendall's tau-b between the correlations of all pairs of predicted rows "
               "and those of the test rows"}})
      .by_default("");
}

Token FitStatistic::targets_token() {
  return Token::choice(
      "targets", {{Combination::mean, "mean", "the mean over targets"},
                  {Combination::median, "median", "the median over targets"},
                  {Combination::weighted, "weighted",
                   "for r2 only: 1 − ΣSSE/ΣSST, so targets of more variance count for more"}});
}

void FitStatistic::normalise(ParsedName& parsed) {
  if (!parsed.has("statistic"))
    parsed.reject("statistic",
                  concat(parsed.form().word,
                         " needs a statistic: add -pearsonr, -pearsonr2, -r2 or -rdm_kendall"));
  if (parsed.word("statistic") == "rdm_kendall" && !parsed.is_default("targets"))
    parsed.reject("targets", "rdm_kendall scores all targets at once, so it takes no targets=");
  if (parsed.word("statistic") != "r2" && parsed.word("targets") == "weighted")
    parsed.reject("targets", "targets=weighted needs r2");
}

FitStatistic::FitStatistic(const ParsedName& parsed)
    : type_(parsed.choice<Type>("statistic")),
      combination_(parsed.choice<Combination>("targets")) {}

double FitStatistic::least() const {
  return type_ == Type::r2 ? -kInfinity : type_ == Type::pearsonr2 ? 0 : -1;
}

FitStatistic::Result FitStatistic::operator()(Prediction prediction, Matrix truth,
                                              const Targets& targets,
                                              const Context& context) const {
  Matrix& predicted = prediction.deviations;
  Result result;
  if (is_pearson()) {
    result.targets = column_correlations(std::move(predicted), std::move(truth));
    for (double& value : result.targets) value *= type_ == Type::pearsonr2 ? value : 1;
    return result;
  }
  for (size_t i = 0; i < predicted.rows(); ++i) add_scaled(prediction.offsets, 1, predicted.row(i));
  if (!std::isfinite(squared_norm(predicted)))
    return {.targets = std::vector(predicted.columns(), kNaN), .value = -kInfinity};
  if (type_ == Type::rdm_kendall) {
    if (truth.rows() < 3)
      throw Undefined(concat("rdm_kendall needs 3 test rows, and a split has ", truth.rows()));
    const Ordering expected =
        order_row_correlations(std::move(truth), targets.origin, "test", context);
    return {.value = kendall_tau(
                order_row_correlations(std::move(predicted), targets.origin, "predicted", context),
                expected, Tau::b, context)};
  }
  add_scaled(truth, -1, predicted);
  centre(truth);
  std::vector<double> errors = column_products(predicted, predicted);
  const std::vector<double> totals = column_products(truth, truth);
  for (size_t j = 0; j < totals.size(); ++j) {
    result.targets.push_back(totals[j] > 0 ? 1 - errors[j] / totals[j] : kNaN);
    if (totals[j] == 0) errors[j] = 0;
  }
  result.errors = sum_of(errors);
  result.totals = sum_of(totals);
  return result;
}

void FitStatistic::Result::append(const Result& next) {
  targets.insert(targets.end(), next.targets.begin(), next.targets.end());
  errors += next.errors;
  totals += next.totals;
  if (next.value) value = next.value;
}

double FitStatistic::combine(const Result& result) const {
  if (result.value) return *result.value;
  const double value = combination_ == Combination::weighted
                           ? 1 - result.errors / result.totals
                           : average(result.targets, combination_ == Combination::median);
  if (!std::isnan(value)) return value;
  throw Undefined(
      concat("every target", is_pearson() ? " or its prediction" : "",
             " is constant on the test rows of a split; with few test rows, add -pooled"));
}

}  // namespace similis
