// How well a prediction fits the test rows.
#pragma once

#include <optional>

#include "measures/measure.hpp"
#include "naming/parsed_name.hpp"
#include "representation/scaled_reader.hpp"

namespace similis {

/// Some columns of Y, scaled, and measured from the first row if the fit has an intercept.
struct Targets {
  Targets(const CachedMatrix& input, Range columns, bool intercept, const Context& context);

  [[nodiscard]] Matrix rows(std::vector<size_t> chosen, const Context& context) const {
    const Block block{{0, chosen.size()}, columns};
    return read_block(*pick_rows(unowned(scaled), std::move(chosen)), block, context);
  }
  [[nodiscard]] Matrix all_rows(const Context& context) const {
    return read_block(scaled, {{0, scaled.rows()}, columns}, context);
  }

  ScaledReader scaled;  ///< all of Y
  Range columns;
  std::vector<double> origin;  ///< what `scaled` subtracts from each column, times its scale
};

/// In the units of `Targets::scaled`. The offsets are kept apart, since a strong penalty leaves
/// deviations so small that adding the offsets would round them away.
struct Prediction {
  Matrix deviations;
  std::vector<double> offsets;
  std::vector<double> choices =
      {};  ///< what the fit chose: its penalty, or a penalty or unit for each target
};

/// The least and greatest entry of each column.
std::vector<simd::Bounds> column_bounds(const Matrix& matrix);

/// The mean or median of the numbers that are not NaN, or else NaN.
double average(std::vector<double> values, bool median);

class FitStatistic {
 public:
  static Token token();
  static Token targets_token();
  static void normalise(ParsedName& parsed);

  explicit FitStatistic(const ParsedName& parsed);

  [[nodiscard]] bool is_pearson() const {
    return type_ == Type::pearsonr || type_ == Type::pearsonr2;
  }
  /// Whether it looks at single rows, and not only at sums over them.
  [[nodiscard]] bool reads_rows() const { return type_ == Type::rdm_kendall; }
  [[nodiscard]] double least() const;

  /// Of some targets on some rows.
  struct Result {
    /// Takes in the targets that follow its own.
    void append(const Result& next);

    std::vector<double> targets = {};  ///< NaN for one that is left out; none for `rdm_kendall`
    double errors = 0;                 ///< ΣSSE
    double totals = 0;                 ///< ΣSST
    std::optional<double> value = {};  ///< if it does not follow from those
  };
  /// Both throw Undefined.
  [[nodiscard]] Result operator()(Prediction prediction, Matrix truth, const Targets& targets,
                                  const Context& context) const;
  [[nodiscard]] double combine(const Result& result) const;

 private:
  enum class Type { pearsonr, pearsonr2, r2, rdm_kendall };
  enum class Combination { mean, median, weighted };

  Type type_;
  Combination combination_;
};

}  // namespace similis
