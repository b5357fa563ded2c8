#include "measures/dynamics/linear_dynamics.hpp"

#include <limits>

#include "linalg/svd.hpp"

namespace similis {
namespace {

constexpr size_t kAnyRank = std::numeric_limits<size_t>::max();

/// For each trial, the steps that have all their delays before them.
std::vector<Range> embedded_steps(const CachedMatrix& input, const FitDynamics& fit) {
  const double reach = real(fit.delays - 1) * real(fit.lag);
  std::vector<Range> trials = input.runs();
  for (size_t k = 0; k < trials.size(); ++k) {
    if (real(trials[k].size) < reach + 2) {
      throw Undefined(concat("with these delays a trial needs at least ", reach + 2,
                             " steps, but trial ", k, " (counted from 0) has ", trials[k].size),
                      &input);
    }
    const auto skipped = static_cast<size_t>(reach);
    trials[k] = {trials[k].begin + skipped, trials[k].size - skipped};
  }
  return trials;
}

/// A row [xₜ, xₜ₋ₗ, …] for each of those steps.
Matrix delay_embedding(const CachedMatrix& input, const std::vector<Range>& steps,
                       const FitDynamics& fit, const Context& context) {
  size_t rows = 0;
  for (const Range trial : steps) rows += trial.size;
  const Range units{0, input.columns()};
  context.require(2 * real(rows) * real(fit.delays) * real(units.size) * sizeof(double));
  const ScaledReader scaled(input, Origin::zero, context);
  Matrix embedding = Matrix::unfilled(rows, fit.delays * units.size, context);
  size_t row = 0;
  for (const Range trial : steps) {
    context.checkpoint();
    for (size_t delay = 0; delay < fit.delays; ++delay) {
      scaled.read({{trial.begin - delay * fit.lag, trial.size}, units},
                  &embedding(row, delay * units.size), embedding.columns());
    }
    row += trial.size;
  }
  return embedding;
}

/// The rows of the embedding whose trial goes on after them.
std::vector<size_t> rows_with_successor(const std::vector<Range>& steps) {
  std::vector<size_t> rows;
  size_t first = 0;
  for (const Range trial : steps) {
    for (size_t t = 0; t + 1 < trial.size; ++t) rows.push_back(first + t);
    first += trial.size;
  }
  return rows;
}

}  // namespace

std::vector<Token> FitDynamics::tokens() {
  return {Token::integer("delays", "how many steps, the present among them, make up a state")
              .at_least(1)
              .by_default("1")
              .always_written()
              .searched_at({1, 2, 3, 4, 5, 10}),
          Token::integer("lag", "how many time steps apart the steps of a state lie")
              .at_least(1)
              .by_default("1")
              .searched_at({1, 2, 3}),
          Token::integer("rank", "how many directions of the states are kept; by default all")
              .at_least(1)
              .searched_at({2, 3, 4, 5, 6, 8, 10, 12, 15, 16, 20})};
}

void FitDynamics::normalise(ParsedName& parsed) {
  if (parsed.integer("delays") == 1) parsed.reset("lag");
}

FitDynamics FitDynamics::read(const ParsedName& parsed) {
  return {parsed.integer("delays"), parsed.integer("lag"),
          parsed.has("rank") ? parsed.integer("rank") : kAnyRank};
}

unsigned FitDynamics::invariances() const {
  return kOrthogonalMaps | kScale | (rank == kAnyRank ? kColumnScales : 0U);
}

double FitDynamics::side(const PairShape& shape) const {
  return std::min({shape.n, real(delays) * std::max(shape.p, shape.q), real(rank)});
}

Cost FitDynamics::cost(const PairShape& shape) const {
  const double width = std::min(real(delays), shape.n) * std::max(shape.p, shape.q);
  const double shorter = std::min(shape.n, width);
  return {"an SVD of each delay embedding",
          (shape.n * (width + shorter) + 3 * shorter * shorter) * sizeof(double),
          2 * shorter * (2 * shape.n * width + 8 * shorter * shorter)};
}

Matrix FitDynamics::compute(const CachedMatrix& input, const Context& context) const {
  constexpr double kLeastSingularValue = 1e-8;  // of states whose columns have length 1
  const std::vector<Range> steps = embedded_steps(input, *this);
  const Matrix states =
      thin_svd(delay_embedding(input, steps, *this, context), false, context).left;
  const size_t k = std::min(states.columns(), rank);
  if (k == 0) throw Undefined("all its entries are zero, so it has no dynamics", &input);

  const std::vector<size_t> rows = rows_with_successor(steps);
  const auto shifted = [&](size_t by) {
    return Matrix::of(rows.size(), k, context,
                      [&](size_t i, size_t j) { return states(rows[i] + by, j); });
  };
  Svd before = rows.size() < k ? Svd{} : thin_svd(shifted(0), false, context);
  if (before.values.size() < k || before.values.back() < kLeastSingularValue) {
    throw Undefined(concat("its ", rows.size(),
                           " steps from one state to the next do not fix a "
                           "map of ",
                           k, " dimensions; give a lower rank="),
                    &input);
  }
  for (double& value : before.values) value = 1 / value;
  const Matrix after = multiply(transposed(shifted(1)), before.left, context);
  return multiply(after.weighted(before.values, context), before.right, context);
}

}  // namespace similis
