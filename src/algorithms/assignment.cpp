#include "algorithms/assignment.hpp"

namespace similis {
namespace {

/// For no more rows than columns. A row's profit plus a column's price is never below their gain,
/// and equals it where they are matched.
class Matcher {
 public:
  explicit Matcher(const Matrix& gains)
      : gains_(gains),
        profits_(gains.rows()),
        prices_(gains.columns()),
        ranks_(gains.columns()),
        column_of_row_(gains.rows(), kUnmatched),
        row_of_column_(gains.columns(), kUnmatched) {
    for (size_t j = 0; j < ranks_.size(); ++j) ranks_[j] = real(j);
  }

  void add_row(size_t first) {
    const size_t size = prices_.size();
    open_prices_ = prices_;
    distances_.assign(size, kInfinity);
    sources_.resize(size);
    reached_.clear();
    const simd::Frontier frontier{open_prices_.data(), ranks_.data(), distances_.data(),
                                  sources_.data(), size};
    double distance = 0;
    size_t column = 0;
    for (size_t row = first;; row = static_cast<size_t>(row_of_column_[column])) {
      const double rank = simd::loops().relax(frontier, gains_.row(row).data(),
                                              distance + profits_[row], real(row));
      column = static_cast<size_t>(rank) % size;
      distance = distances_[column];
      if (row_of_column_[column] == kUnmatched) break;
      reached_.push_back({column, distance});
      open_prices_[column] = distances_[column] = kInfinity;
    }
    profits_[first] -= distance;
    for (const auto& [other, its_distance] : reached_) {
      prices_[other] += distance - its_distance;
      profits_[static_cast<size_t>(row_of_column_[other])] -= distance - its_distance;
    }
    ranks_[column] += real(size);  // among ties a free column comes first, and ends the search
    for (auto next = static_cast<std::ptrdiff_t>(column); next != kUnmatched;) {
      const auto row = static_cast<size_t>(sources_[static_cast<size_t>(next)]);
      row_of_column_[static_cast<size_t>(next)] = static_cast<std::ptrdiff_t>(row);
      std::swap(next, column_of_row_[row]);
    }
  }

  [[nodiscard]] const std::vector<std::ptrdiff_t>& column_of_row() const { return column_of_row_; }
  [[nodiscard]] const std::vector<std::ptrdiff_t>& row_of_column() const { return row_of_column_; }

 private:
  const Matrix& gains_;
  std::vector<double> profits_;
  std::vector<double> prices_;
  std::vector<double> ranks_;
  std::vector<std::ptrdiff_t> column_of_row_;
  std::vector<std::ptrdiff_t> row_of_column_;
  // The state of the search for one augmenting path.
  std::vector<double> open_prices_;
  std::vector<double> distances_;
  std::vector<double> sources_;
  struct Reached {
    size_t column;
    double distance;
  };
  std::vector<Reached> reached_;
};

}  // namespace

Assignment best_assignment(const Matrix& gains, const Context& context) {
  const bool is_tall = gains.rows() > gains.columns();
  const Matrix flipped = is_tall ? gains.transpose(context) : Matrix();
  Matcher matcher(is_tall ? flipped : gains);
  for (size_t row = 0; row < matcher.column_of_row().size(); ++row) {
    context.checkpoint();
    matcher.add_row(row);
  }
  Assignment best{is_tall ? matcher.row_of_column() : matcher.column_of_row()};
  for (size_t row = 0; row < gains.rows(); ++row) {
    const std::ptrdiff_t column = best.column_of_row[row];
    if (column != kUnmatched) best.total += gains(row, static_cast<size_t>(column));
  }
  return best;
}

}  // namespace similis
