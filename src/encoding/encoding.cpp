#include <similis/encoding.hpp>

#include <array>
#include <cmath>

#include "catalog/registry.hpp"
#include "measures/predictivity/statistic.hpp"

namespace similis::encoding {
namespace {

/// Welford's sums, which an offset costs no digits, and which are exact for equal values.
struct RunningMean {
  void add(double value) {
    const double step = value - mean;
    mean += step / ++count;
    squares += step * (value - mean);
  }

  double count = 0;
  double mean = 0;
  double squares = 0;  ///< about the mean
};

/// What the stimuli say of one target.
struct TargetNoise {
  void add(const RunningMean& stimulus) {
    means.add(stimulus.mean);
    squares += stimulus.squares;
    freedom += stimulus.count - 1;
    shares += 1 / stimulus.count;
  }

  /// A mean of r trials keeps 1/r of the variance of their noise.
  [[nodiscard]] double reliability() const {
    if (freedom == 0 || means.squares == 0) return kNaN;
    const double noise = squares / freedom * shares / means.count;
    return std::max(0.0, 1 - noise / (means.squares / (means.count - 1)));
  }

  RunningMean means;
  double squares = 0;  ///< within the stimuli, as are the degrees of `freedom`
  double freedom = 0;
  double shares = 0;  ///< Σ 1/r
};

constexpr size_t kAveragedStrip = 64;

void average_strip(const BlockReader& trials, const std::vector<std::vector<size_t>>& members,
                   Range columns, Averages& averages, const Context& context) {
  constexpr double kLargest = 1e150;  // whose square is still a number
  std::array<TargetNoise, kAveragedStrip> targets{};
  std::array<double, kAveragedStrip> values{};
  for (size_t stimulus = 0; stimulus < members.size(); ++stimulus) {
    if (stimulus % 1024 == 1023) context.checkpoint();
    std::array<RunningMean, kAveragedStrip> own{};
    for (const size_t trial : members[stimulus]) {
      trials.read({{trial, 1}, columns}, values.data(), kAveragedStrip);
      for (size_t j = 0; j < columns.size; ++j) {
        if (std::abs(values[j]) > kLargest)
          refuse("a response must be NaN or lie within ±1e150, but target ", columns.begin + j,
                 " has ", values[j], " for stimulus ", stimulus);
        if (!std::isnan(values[j])) own[j].add(values[j]);
      }
    }
    double* means = &averages.means.values[stimulus * trials.columns() + columns.begin];
    for (size_t j = 0; j < columns.size; ++j) {
      means[j] = own[j].count > 0 ? own[j].mean : kNaN;
      if (own[j].count > 0) targets[j].add(own[j]);
    }
  }
  for (size_t j = 0; j < columns.size; ++j)
    averages.reliabilities[columns.begin + j] = targets[j].reliability();
}

MeasurePtr checked_regression(std::string_view measure) {
  MeasurePtr named = resolve_measure(measure);
  const auto reject = [&](std::string_view reason) {
    refuse(named->name, " cannot score an encoding model: ", reason);
  };
  if (named->is_function() || !named->parsed.takes("pooled"))
    reject("it is no regression; try ridge-lambda=loo_each-pearsonr-cv=5folds");
  if (FitStatistic(named->parsed).reads_rows() || named->parsed.word("targets") == "weighted")
    reject("it does not average scores of single targets");
  if (named->parsed.is_default("cv"))
    reject("it scores the rows that it was fitted to, noise and all; add cv=5folds");
  if (named->reverse) reject("it predicts the features from the responses; remove reverse");
  if (!named->prep.empty())
    reject(
        "prep would change the responses, but not their ceilings; scale=train z-scores the "
        "features alone");
  return named;
}

}  // namespace

Averages average_repeats(const MatrixView& trials, const std::vector<size_t>& stimuli, size_t count,
                         const Options& options) {
  if (trials.rows == 0 || trials.columns == 0) refuse("there are no responses");
  if (stimuli.size() != trials.rows)
    refuse("stimuli needs an entry for each of ", trials.rows, " trials, but has ", stimuli.size());
  Call call(options, 16 * real(trials.rows) * real(trials.columns));
  const Context context(call);
  context.require(real(count) * real(trials.columns + 4) * sizeof(double));
  std::vector<std::vector<size_t>> members(count);
  for (size_t trial = 0; trial < stimuli.size(); ++trial) {
    if (stimuli[trial] >= count)
      refuse("trial ", trial, " shows stimulus ", stimuli[trial], ", but there are only ", count,
             ", counted from 0");
    members[stimuli[trial]].push_back(trial);
  }
  const BlockReaderPtr reader = borrow_matrix(trials);
  const Range all{0, trials.columns};
  Averages averages{{count, all.size, std::vector<double>(count * all.size)},
                    std::vector<double>(all.size)};
  context.for_each(all.pieces(kAveragedStrip), [&](size_t strip, size_t) {
    average_strip(*reader, members, all.piece(strip, kAveragedStrip), averages, context);
    context.advance(1 / real(all.pieces(kAveragedStrip)));
  });
  call.finish();
  return averages;
}

Normalised normalise(std::string_view measure, const std::vector<double>& scores,
                     const std::vector<double>& reliabilities, double least_reliability) {
  const MeasurePtr named = checked_regression(measure);
  if (!(least_reliability >= 0 && least_reliability <= 1))
    refuse("least_reliability must lie between 0 and 1, not ", least_reliability);
  if (scores.size() != reliabilities.size())
    refuse("there are ", scores.size(), " scores for ", reliabilities.size(), " reliabilities");
  const bool is_correlation = named->parsed.word("statistic") == "pearsonr";
  Normalised result{reliabilities, std::vector(scores.size(), kNaN), kNaN};
  for (size_t j = 0; j < scores.size(); ++j) {
    if (is_correlation) result.ceilings[j] = std::sqrt(reliabilities[j]);
    if (reliabilities[j] > 0 && reliabilities[j] >= least_reliability)
      result.targets[j] = scores[j] / result.ceilings[j];
  }
  result.score = average(result.targets, named->parsed.word("targets") == "median");
  return result;
}

}  // namespace similis::encoding
