#include "rdm/observations.hpp"

#include <cmath>
#include <numeric>
#include <utility>

#include "linalg/lapack.hpp"
#include "naming/suggestions.hpp"
#include "support/text.hpp"

namespace similis::rdm {

const Estimator& find_estimator(std::string_view name) {
  using Kind = Estimator::Kind;
  static constexpr std::array<Estimator, 6> kEstimators = {{
      {"euclidean", "squared euclidean", Kind::product, false, false},
      {"correlation", "correlation", Kind::correlation, false, false},
      {"mahalanobis", "squared mahalanobis", Kind::product, true, false},
      {"crossnobis", "crossnobis", Kind::product, true, true},
      {"poisson", "poisson", Kind::poisson, false, false},
      {"poisson_cv", "poisson_cv", Kind::poisson, false, true},
  }};
  return find_named(kEstimators, name, "way to estimate an RDM");
}

Matrix read_finite(const MatrixView& matrix, const std::string& name, bool allow_nan,
                   const Context& context) {
  if (matrix.rows == 0 || matrix.columns == 0)
    refuse(name, " are empty: ", matrix.rows, " × ", matrix.columns);
  Matrix values = read_matrix(*borrow_matrix(matrix), context);
  // One quick pass clears ordinary values, since a NaN or a large one would show in the sum.
  if (squared_norm(values) <= 1e200) return values;
  const double* bad = std::ranges::find_if(values, [&](double value) {
    return std::isnan(value) ? !allow_nan : std::abs(value) > 1e100;
  });
  if (bad == values.end()) return values;
  const auto position = static_cast<size_t>(bad - values.begin());
  refuse_as(std::isnan(*bad) ? ErrorKind::missing_values : ErrorKind::other, name, " hold ",
            std::isnan(*bad) ? "NaN" : spell_number(*bad), " at row ", position / matrix.columns,
            ", column ", position % matrix.columns, std::isnan(*bad) ? "" : "; the limit is 1e100");
}

Grouping::Grouping(std::vector<size_t> labels, size_t rows, const char* what)
    : of_row(std::move(labels)) {
  if (of_row.empty()) {
    of_row.resize(rows);
    std::iota(of_row.begin(), of_row.end(), 0);
  }
  if (of_row.size() != rows)
    refuse("there are ", rows, " rows, but ", of_row.size(), " ", what, " for them");
  sizes.resize(std::min(rows, std::ranges::max(of_row)) + 1);
  for (const size_t label : of_row) ++sizes[std::min(label, rows)];
  if (std::ranges::count(sizes, 0) > 0) refuse(what, " must be numbered from 0 without gaps");
}

std::vector<size_t> count_repeats(const Grouping& groups) {
  std::vector<size_t> seen(groups.sizes.size());
  std::vector<size_t> repeats;
  repeats.reserve(groups.of_row.size());
  for (const size_t group : groups.of_row) repeats.push_back(seen[group]++);
  return repeats;
}

void remove_offset(Matrix& values) {
  for (size_t i = values.rows(); i-- > 0;) {
    for (size_t j = 0; j < values.columns(); ++j) values(i, j) -= values(0, j);
  }
}

NoisePrecision::NoisePrecision(const MatrixView& matrix, size_t channels, const Context& context)
    : reader_(borrow_matrix(matrix)) {
  if (matrix.columns != channels || (matrix.rows != 1 && matrix.rows != channels)) {
    refuse("for ", channels, " channels the noise precision must be ", channels, " × ", channels,
           " or its diagonal, but it is ", matrix.rows, " × ", matrix.columns);
  }
  Matrix diagonal(1, channels, context);
  std::vector<double> row(channels);
  bool only_diagonal = true;
  for (size_t i = 0; i < matrix.rows; ++i) {
    reader_->read({{i, 1}, {0, channels}}, row.data(), channels);
    for (size_t j = 0; j < channels; ++j) {
      if (!std::isfinite(row[j]))
        refuse("the noise precision must be finite, but it holds ", row[j], " in column ", j);
      if (matrix.rows == 1 || i == j) diagonal(0, j) = std::exchange(row[j], 0);
      only_diagonal = only_diagonal && row[j] == 0;
    }
  }
  if (only_diagonal) diagonal_ = std::move(diagonal);
}

double NoisePrecision::at(size_t i, size_t j) const {
  if (is_diagonal()) return i == j ? diagonal_(0, j) : 0;
  double value = 0;
  reader_->read({{i, 1}, {j, 1}}, &value, 1);
  return value;
}

Matrix NoisePrecision::apply(const Matrix& patterns, const Context& context) const {
  const Range channels{0, patterns.columns()};
  if (is_diagonal()) {
    return Matrix::of(patterns.rows(), channels.size, context,
                      [&](size_t i, size_t j) { return patterns(i, j) * diagonal_(0, j); });
  }
  constexpr size_t kStripRows = 256;
  Matrix product(patterns.rows(), channels.size, context);
  for (size_t piece = 0; piece < channels.pieces(kStripRows); ++piece) {
    const Range strip = channels.piece(piece, kStripRows);
    add_product(patterns.part({0, patterns.rows()}, strip),
                read_matrix(*slice(reader_, {strip, channels}), context), product.begin(), context);
  }
  return product;
}

PoissonPrior read_prior(const EstimationSettings& settings) {
  for (const double value : {settings.prior_lambda, settings.prior_weight}) {
    if (!std::isfinite(value) || value < 0)
      refuse("prior_lambda and prior_weight must be at least 0, not ", value);
  }
  return {settings.prior_lambda, settings.prior_weight};
}

}  // namespace similis::rdm
