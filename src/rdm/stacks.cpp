#include "rdm/stacks.hpp"

#include <cmath>
#include <numeric>

#include "linalg/lapack.hpp"
#include "rdm/condensed.hpp"
#include "representation/scaled_reader.hpp"
#include "support/text.hpp"

namespace similis::rdm {
namespace {

using Positions = std::shared_ptr<const std::vector<size_t>>;

/// Some columns of a stack, or all if `kept` is null, with a factor for each row.
class CleanedReader final : public BlockReader {
 public:
  CleanedReader(BlockReaderPtr parent, Positions kept, std::vector<double> scales)
      : BlockReader(parent->rows(), kept ? kept->size() : parent->columns()),
        parent_(std::move(parent)),
        kept_(std::move(kept)),
        scales_(std::move(scales)) {}

  void read(Block block, double* out, size_t stride) const override {
    for (size_t i = block.rows.begin; i < block.rows.end(); ++i, out += stride) {
      if (kept_) {
        gather(i, std::span(*kept_).subspan(block.columns.begin, block.columns.size), out);
      } else {
        parent_->read({{i, 1}, block.columns}, out, stride);
      }
      const double scale = scales_[i];
      for (size_t j = 0; j < block.columns.size && scale != 1; ++j) out[j] *= scale;
    }
  }

 private:
  void gather(size_t row, std::span<const size_t> columns, double* out) const {
    std::array<double, kBlockColumns> window;
    for (size_t j = 0; j < columns.size();) {
      const Range range{columns[j], std::min(kBlockColumns, parent_->columns() - columns[j])};
      parent_->read({{row, 1}, range}, window.data(), kBlockColumns);
      for (; j < columns.size() && columns[j] < range.end(); ++j)
        out[j] = window[columns[j] - range.begin];
    }
  }

  BlockReaderPtr parent_;
  Positions kept_;
  std::vector<double> scales_;
};

struct Gaps {
  std::vector<std::atomic<bool>> missing;
  std::vector<double> scales;
};

Gaps find_gaps(const BlockReader& stack, const char* side, const Context& context) {
  Gaps gaps{std::vector<std::atomic<bool>>(stack.columns()), std::vector<double>(stack.rows())};
  constexpr size_t kStep = 2048;
  const Range all{0, stack.columns()};
  context.for_each(stack.rows(), [&](size_t rdm, size_t) {
    alignas(64) std::array<double, kStep> values;
    double largest = 0;
    for (size_t piece = 0; piece < all.pieces(kStep); ++piece) {
      const Range range = all.piece(piece, kStep);
      stack.read({{rdm, 1}, range}, values.data(), kStep);
      if (!std::isfinite(simd::loops().sum(values.data(), range.size))) {
        for (size_t j = 0; j < range.size; ++j) {
          if (std::isinf(values[j]))
            refuse("RDM ", rdm, " of the ", side, " stack is infinite at entry ", range.begin + j);
          if (!std::isnan(values[j])) continue;
          gaps.missing[range.begin + j].store(true, std::memory_order_relaxed);
          values[j] = 0;
        }
      }
      const auto [least, greatest] = simd::loops().bounds(values.data(), range.size);
      largest = std::max({largest, -least, greatest});
    }
    gaps.scales[rdm] = largest > 1e-50 && largest < 1e50 ? 1 : unit_scale(largest);
  });
  return gaps;
}

/// Fills in which conditions and pairs remain, and returns the positions of those pairs.
Positions keep_observed(const Gaps& first, const Gaps& second, bool drop_missing, Stacks& stacks) {
  const size_t n = stacks.all_conditions;
  auto kept = std::make_shared<std::vector<size_t>>();
  std::vector<bool> present(n);
  for_each_pair(n, [&](size_t position, size_t i, size_t j) {
    if (first.missing[position] != second.missing[position] && !drop_missing) {
      refuse("the two stacks must miss the same entries, but only the ",
             first.missing[position] ? "first" : "second", " misses that of conditions ", i,
             " and ", j, "; drop_missing leaves out all that either misses");
    }
    if (first.missing[position] || second.missing[position]) return;
    kept->push_back(position);
    present[i] = present[j] = true;
  });
  if (kept->empty()) refuse("there is nothing to compare: every entry is missing in some RDM");
  std::erase_if(stacks.conditions, [&](size_t condition) { return !present[condition]; });
  if (kept->size() < count_pairs(stacks.conditions.size())) {
    for_each_pair(n, [&](size_t position, size_t i, size_t j) {
      if (present[i] && present[j])
        stacks.observed.push_back(!first.missing[position] && !second.missing[position]);
    });
  }
  return kept;
}

}  // namespace

Buffer<double> Stack::read(size_t rdm, const Context& context) const {
  Buffer<double> values(context.budget(), entries->columns());
  entries->read({{rdm, 1}, {0, values.size()}}, values.data(), values.size());
  return values;
}

void check_stacks(const MatrixView& first, const MatrixView& second) {
  const size_t conditions = count_conditions(first.columns);
  if (count_conditions(second.columns) != conditions) {
    refuse("conditions are matched by position, but the first RDMs have ", conditions,
           " and the second ", count_conditions(second.columns));
  }
  if (first.rows == 0 || second.rows == 0)
    refuse("there is nothing to compare: a stack holds no RDM");
  if (conditions < 2) refuse("there is nothing to compare: the RDMs have no entries");
}

Stacks survey(const BlockReaderPtr& first, const BlockReaderPtr& second, bool drop_missing,
              const Context& context) {
  const Gaps first_gaps = find_gaps(*first, "first", context);
  const Gaps second_gaps = find_gaps(*second, "second", context);
  Stacks stacks{{}, count_conditions(first->columns()), {}, {}};
  stacks.conditions.resize(stacks.all_conditions);
  std::iota(stacks.conditions.begin(), stacks.conditions.end(), 0);
  const auto has_gaps = [](const Gaps& gaps) {
    return std::ranges::any_of(gaps.missing, std::identity{});
  };
  const Positions kept = has_gaps(first_gaps) || has_gaps(second_gaps)
                             ? keep_observed(first_gaps, second_gaps, drop_missing, stacks)
                             : nullptr;
  stacks.sides[0] = {std::make_shared<CleanedReader>(first, kept, first_gaps.scales),
                     first_gaps.scales};
  stacks.sides[1] = {std::make_shared<CleanedReader>(second, kept, second_gaps.scales),
                     second_gaps.scales};
  return stacks;
}

Matrix read_sigma(const std::optional<MatrixView>& sigma_k, const std::vector<size_t>& kept,
                  size_t n, const Context& context) {
  if (!sigma_k) return {};
  if (sigma_k->columns != n || (sigma_k->rows != 1 && sigma_k->rows != n)) {
    refuse("sigma_k must be ", n, " variances or a ", n, " × ", n, " covariance, but it is ",
           sigma_k->rows, " × ", sigma_k->columns);
  }
  const Matrix given = read_matrix(*borrow_matrix(*sigma_k), context);
  const bool diagonal = given.rows() == 1;
  Matrix sigma =
      Matrix::of(diagonal ? 1 : kept.size(), kept.size(), context,
                 [&](size_t i, size_t j) { return given(diagonal ? 0 : kept[i], kept[j]); });
  double largest = 0;
  for (const double value : sigma) {
    if (!std::isfinite(value) || (diagonal && value <= 0)) {
      refuse("sigma_k must be finite", diagonal ? " and positive" : "", ", but it holds ", value);
    }
    largest = std::max(largest, std::abs(value));
  }
  for_each_pair(sigma.rows(), [&](size_t, size_t i, size_t j) {
    if (std::abs(sigma(i, j) - sigma(j, i)) > 1e-5 * largest) {
      refuse("sigma_k must be symmetric, but differs between (", kept[i], ", ", kept[j],
             ") and its mirror image");
    }
    sigma(i, j) = sigma(j, i) = (sigma(i, j) + sigma(j, i)) / 2;
  });
  // No score depends on Σ's scale, but a ridge penalty does, so only an extreme Σ is rescaled.
  const double scale = largest > 1e-30 && largest < 1e30 ? 1 : unit_scale(largest);
  for (double& value : sigma) value *= scale;
  return sigma;
}

Matrix sigma_contrasts(const Matrix& sigma, const Context& context) {
  if (sigma.rows() == 1) {
    return Matrix::of(sigma.columns() - 1, sigma.columns() - 1, context, [&](size_t i, size_t j) {
      return sigma(0, 0) + (i == j ? sigma(0, i + 1) : 0);
    });
  }
  Matrix result = contrasts(sigma, context);
  if (!invert_positive_definite(result.copy(context))) {
    refuse(
        "sigma_k must give every contrast between conditions a positive variance, but it does not");
  }
  return result;
}

}  // namespace similis::rdm
