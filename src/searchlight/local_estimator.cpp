#include "searchlight/local_estimator.hpp"

#include <stdexcept>
#include <utility>

#include "linalg/serial_blas.hpp"
#include "rdm/condensed.hpp"
#include "rdm/noise.hpp"
#include "support/random.hpp"
#include "support/text.hpp"

namespace similis::rdm {
namespace {

const MatrixView& with_rows(const MatrixView& measurements) {
  if (measurements.rows == 0) refuse("the data have no observations");
  return measurements;
}

std::string noise_method_of(const LocalEstimation& estimation, const Estimator& estimator) {
  // Without noise, mahalanobis would be euclidean under another name.
  const bool needs_noise =
      estimation.residuals || (estimator.takes_noise && !estimator.cross_validated);
  return estimation.noise_method.empty() && needs_noise ? "shrinkage_diag"
                                                        : estimation.noise_method;
}

/// Columns that follow each other are read together.
Matrix read_runs(const BlockReader* reader, const std::vector<size_t>& columns,
                 const Context& context) {
  if (reader == nullptr) return {};
  Matrix values = Matrix::unfilled(reader->rows(), columns.size(), context);
  for (size_t begin = 0, end = 1; begin < columns.size(); begin = end++) {
    while (end < columns.size() && columns[end] == columns[end - 1] + 1) ++end;
    reader->read({{0, reader->rows()}, {columns[begin], end - begin}}, values.begin() + begin,
                 columns.size());
  }
  return values;
}

}  // namespace

LocalEstimator::LocalEstimator(const MatrixView& measurements, const Neighbourhoods& neighbourhoods,
                               const LocalEstimation& estimation, const Context& context)
    : neighbourhoods_(neighbourhoods),
      design_(estimation.design),
      estimator_(find_estimator(estimation.method)),
      reader_(borrow_matrix(with_rows(measurements))),
      residuals_(estimation.residuals ? borrow_matrix(*estimation.residuals) : nullptr),
      noise_method_(noise_method_of(estimation, estimator_)),
      conditions_(design_.conditions, measurements.rows, "condition") {
  if (measurements.columns != neighbourhoods.columns)
    refuse("the data have ", measurements.columns, " columns, but the neighbourhoods are among ",
           neighbourhoods.columns);
  if (conditions() < 2) refuse("an RDM needs at least 2 conditions, but there is ", conditions());
  check_noise(measurements.columns);
  std::vector<char> used(measurements.columns);
  std::vector<size_t> columns;
  size_t smallest = measurements.rows + (residuals_ ? residuals_->rows() : 0);
  for (size_t k = 0; k < neighbourhoods.size; ++k) {
    if (k % 1024 == 0) context.checkpoint();
    neighbourhoods.list(k, columns);
    if (columns.empty() || std::ranges::max(columns) >= used.size())
      refuse("neighbourhood ", k, " is empty, or holds a column beyond those of the data");
    for (const size_t column : columns) used[column] = 1;
    smallest = std::min(smallest, columns.size());
    largest_ = std::max(largest_, columns.size());
  }
  rehearse(noise_method_ == "full" && neighbourhoods.size > 0 ? smallest : 1);
  if (estimator_.takes_noise && NoiseRoute::takes(noise_method_))
    noise_route_.emplace(conditions_, design_, estimator_.cross_validated, noise_method_);
  if (!estimator_.takes_noise && estimator_.kind != Estimator::Kind::poisson)
    mean_route_.emplace(*reader_, used, conditions_,
                        estimator_.kind == Estimator::Kind::correlation, context);
}

void LocalEstimator::check_noise(size_t columns) const {
  check_noise_method(estimator_, {.noise_method = noise_method_});
  if (residuals_ && residuals_->columns() != columns)
    refuse("the residuals have ", residuals_->columns(), " columns, but the data have ", columns);
  if (residuals_ && residuals_->rows() < 2)
    refuse("noise needs at least 2 rows of residuals, not ", residuals_->rows());
  if (!residuals_ && !noise_method_.empty() && reader_->rows() == conditions())
    refuse(estimator_.name,
           " estimates the noise of each neighbourhood from repeats, but no condition is "
           "repeated; give residuals, or use euclidean");
}

/// Runs on random numbers, since a wrong design would otherwise pass as a NaN everywhere.
void LocalEstimator::rehearse(size_t columns) const {
  const size_t rows = reader_->rows();
  const size_t more = residuals_ ? residuals_->rows() : 0;
  std::vector<double> numbers((rows + more) * columns);
  Random random(0);
  for (double& number : numbers) number = 1 + random.uniform();
  static_cast<void>(estimate_in_general({numbers.data(), rows, columns},
                                        {numbers.data() + rows * columns, more, columns},
                                        {.threads = 1}));
}

std::vector<double> LocalEstimator::estimate_in_general(const MatrixView& values,
                                                        const MatrixView& noise,
                                                        const Options& options) const {
  if (!residuals_)
    return estimate(values, estimator_.name, design_, {.noise_method = noise_method_}, options)
        .entries;
  const Table precision = noise_precision(noise, {noise_method_}, options);
  return estimate(values, estimator_.name, design_, {.noise = {precision.view()}}, options).entries;
}

void LocalEstimator::run(const std::vector<size_t>& columns, bool keeps_ties, double* entries,
                         const Context& context) const {
  const auto read = [&](const BlockReaderPtr& reader) {
    return read_runs(reader.get(), columns, context);
  };
  if (noise_route_ &&
      noise_route_->run(read(reader_), read(residuals_), keeps_ties, entries, context))
    return;
  const Options alone{.threads = 1,
                      .memory_limit = context.budget()->limit(),
                      .progress = [&](double) { context.checkpoint(); }};
  try {
    std::ranges::copy(estimate_in_general(read(reader_).view(), read(residuals_).view(), alone),
                      entries);
  } catch (const std::invalid_argument&) {
    std::fill_n(entries, count_pairs(conditions()), kNaN);
  }
}

void LocalEstimator::for_each_rdm(bool keeps_ties, const Context& outer, const Take& take) const {
  const SerialBlas serial(kInfinity);
  const size_t rows =
      mean_route_ ? conditions() : 3 * (reader_->rows() + (residuals_ ? residuals_->rows() : 0));
  const Context context = outer.with_scratch(real(rows) * real(largest_) * sizeof(double));
  const Context alone = context.serial();
  const Range all{0, neighbourhoods_.size};
  // The regions of an atlas are few and large, and must still be shared among the threads.
  const size_t per_task = std::clamp<size_t>(all.size / context.threads() / 16, 1, 64);
  context.for_each(all.pieces(per_task), [&](size_t task, size_t) {
    const Range some = all.piece(task, per_task);
    std::vector<size_t> columns;
    Buffer<double> scratch;
    for (size_t k = some.begin; k < some.end(); ++k) {
      context.checkpoint();
      neighbourhoods_.list(k, columns);
      Buffer<double> entries(context.budget(), count_pairs(conditions()));
      if (mean_route_) {
        mean_route_->run(columns, keeps_ties, scratch, entries.data(), alone);
      } else {
        run(columns, keeps_ties, entries.data(), alone);
      }
      take(k, std::move(entries));
    }
    context.advance(real(some.size) / real(all.size));
  });
}

}  // namespace similis::rdm
