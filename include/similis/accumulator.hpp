// Exact scores of rows that come in batches, in memory that does not grow with their number.
#pragma once

#include <similis/compare.hpp>
#include <similis/table.hpp>

namespace similis {

/// Whether an Accumulator takes it: any measure that follows from the means and the covariance of
/// the columns, such as linear CKA, shape metrics, CCA and in-sample regression, if it has no
/// `prep`.
bool can_accumulate(std::string_view measure);

/// A summary of the rows seen so far. Its columns are those of X, those of Y, and each row's two
/// squared distances from the mean, which the unbiased estimators of CKA need.
struct RowSummary {
  std::size_t x_columns = 0;
  std::size_t y_columns = 0;
  std::size_t count = 0;
  std::vector<double> origin = {};    ///< the first row, so that an offset costs no digits
  std::vector<double> mean = {};      ///< from the origin
  std::vector<double> triangle = {};  ///< Rᵀ, of the QR decomposition of the centred rows
};

class Accumulator {
 public:
  struct State {
    RowSummary summary;
    Table waiting;  ///< rows of X and Y side by side, until there are enough to be worth a step
  };

  /// Throws std::invalid_argument for a measure that it cannot take.
  explicit Accumulator(const std::vector<std::string>& measures, State state = {});

  /// A batch that is refused leaves it as it was.
  void update(const MatrixView& x, const MatrixView& y, const Options& options = {});
  void merge(const Accumulator& other, const Options& options = {});

  /// Of all the rows so far. More may follow.
  [[nodiscard]] Scores scores(const Options& options = {}, const std::string& x_label = "X",
                              const std::string& y_label = "Y") const;

  [[nodiscard]] std::size_t rows() const { return state_.summary.count + state_.waiting.rows; }
  [[nodiscard]] const std::vector<std::string>& measures() const { return measures_; }
  [[nodiscard]] const State& state() const { return state_; }

  /// About the most that one holds, for inputs of these widths.
  static double bytes(std::size_t x_columns, std::size_t y_columns);

 private:
  std::vector<std::string> measures_;
  State state_;
};

}  // namespace similis
