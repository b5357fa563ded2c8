#include "searchlight/mean_route.hpp"

#include <array>
#include <cmath>
#include <cstring>

#include "algorithms/ranking.hpp"
#include "rdm/condensed.hpp"

namespace similis::rdm {
namespace {

constexpr size_t kPanel = simd::kPanelRows<double>;

/// Values are measured from the first column, so that a flat pattern becomes exactly 0.
void centre_lines(double* lines, size_t depth) {
  std::array<double, kPanel> first{};
  std::array<double, kPanel> means{};
  std::copy_n(lines, kPanel, first.begin());
  for (size_t v = 0; v < depth; ++v) {
    for (size_t k = 0; k < kPanel; ++k) means[k] += lines[v * kPanel + k] - first[k];
  }
  for (double& mean : means) mean /= real(depth);
  for (size_t v = 0; v < depth; ++v) {
    for (size_t k = 0; k < kPanel; ++k)
      lines[v * kPanel + k] = (lines[v * kPanel + k] - first[k]) - means[k];
  }
}

/// Ties come from sparse or discrete data, whose columns repeat values. Other neighbourhoods need
/// no sort.
bool repeats_a_value(std::span<const double> means) {
  constexpr size_t kProbes = 4;
  for (size_t i = 0; i < std::min(kProbes, means.size()); ++i) {
    const auto copies = std::ranges::count(means, means[i]);
    if (copies > 1) return copies < std::ssize(means);
  }
  return false;
}

}  // namespace

MeanRoute::MeanRoute(const BlockReader& reader, const std::vector<char>& used,
                     const Grouping& conditions, bool correlates, const Context& context)
    : conditions_(conditions.sizes.size()), correlates_(correlates), places_(used.size()) {
  size_t count = 0;
  for (size_t column = 0; column < used.size(); ++column)
    places_[column] = used[column] != 0 ? count++ : 0;
  context.require(real(count * round_up(conditions_, kPanel) * sizeof(double)));
  means_ = Matrix(count, round_up(conditions_, kPanel), context);
  repeats_.resize(count);
  const Range all{0, used.size()};
  context.for_each(all.pieces(kBlockColumns), [&](size_t piece, size_t) {
    const Range columns = all.piece(piece, kBlockColumns);
    if (std::ranges::count(std::span(&used[columns.begin], columns.size), 1) == 0) return;
    Matrix means = group_means(read_block(reader, {{0, reader.rows()}, columns}, context),
                               conditions, context);
    if (!correlates) remove_offset(means);
    for (size_t j = 0; j < columns.size; ++j) {
      if (used[columns.begin + j] == 0) continue;
      const size_t place = places_[columns.begin + j];
      for (size_t i = 0; i < conditions_; ++i) means_(place, i) = means(i, j);
      repeats_[place] = repeats_a_value(means_.row(place).first(conditions_)) ? 1 : 0;
    }
  });
}

void MeanRoute::run(const std::vector<size_t>& columns, bool keeps_ties, Buffer<double>& scratch,
                    double* entries, const Context& context) const {
  const size_t side = means_.columns();
  const size_t depth = columns.size();
  if (scratch.size() < side * (side + depth)) scratch = {context.budget(), side * (side + depth)};
  double* products = scratch.data();
  double* panels = products + side * side;
  for (size_t panel = 0; panel < side; panel += kPanel) {
    double* lines = panels + panel * depth;
    // A memcpy of a fixed size is inlined, whereas std::copy_n is a call for each line.
    for (size_t v = 0; v < depth; ++v) {
      std::memcpy(lines + v * kPanel, means_.row(places_[columns[v]]).data() + panel,
                  kPanel * sizeof(double));
    }
    if (correlates_) centre_lines(lines, depth);
  }
  const size_t n = conditions_;
  simd::typed<double>().dot_products({panels, panels, depth}, {n, n, side, true}, false, products);
  std::vector<double> selves(n);
  for (size_t i = 0; i < n; ++i)
    selves[i] = correlates_ ? 1 / std::sqrt(products[i * side + i]) : products[i * side + i];
  const double share = 1 / real(depth);
  for (size_t i = 0; i + 1 < n; ++i) {
    const double* row = products + i * side + i + 1;
    const double* others = &selves[i + 1];
    double* out = entries + pair_position(i, i + 1, n);
    for (size_t j = 0; j < n - i - 1 && correlates_; ++j)
      out[j] = std::max(1 - row[j] * selves[i] * others[j], 0.0);
    for (size_t j = 0; j < n - i - 1 && !correlates_; ++j)
      out[j] = std::max(selves[i] + others[j] - 2 * row[j], 0.0) * share;
  }
  if (!keeps_ties ||
      std::ranges::none_of(columns, [&](size_t column) { return repeats_[places_[column]] != 0; }))
    return;
  const double error = 4 * sum_rounding(depth);
  join_ties({entries, count_pairs(n)},
            correlates_ ? Rounding{.absolute = error}
                        : Rounding{.cancelled = error * std::ranges::max(selves) * share},
            context);
}

}  // namespace similis::rdm
