#include "algorithms/ranking.hpp"

#include <bit>
#include <cmath>

#include "algorithms/radix_sort.hpp"
#include "support/text.hpp"

namespace similis {
namespace {

/// Joins the ties among the values that are not NaN, and returns whether there are any.
bool join_finite(std::span<double> values, Rounding rounding, const Context& context) {
  const auto is_finite = [](double value) { return std::isfinite(value); };
  Buffer<double> copy(context.budget(), values.size());
  const std::span finite(copy.begin(), std::ranges::copy_if(values, copy.begin(), is_finite).out);
  bool has_tie = false;
  double first = 0;
  Sorter(finite.size(), context, rounding)
      .rank(finite, [&](size_t index, size_t position, Range group) {
        if (group.size == 1) return;
        has_tie = true;
        if (position == group.begin) first = finite[index];
        finite[index] = first;
      });
  size_t next = 0;
  for (size_t i = 0; i < values.size() && has_tie; ++i) {
    if (is_finite(values[i])) values[i] = finite[next++];
  }
  return has_tie;
}

}  // namespace

Sorter::Sorter(size_t size, const Context& context, Rounding rounding)
    : context_(context), rounding_(rounding) {
  if (size > INT32_MAX)
    refuse("at most ", INT32_MAX, " values can be ranked, but there are ", size);
  items_ = {context.budget(), size};
}

void Sorter::sort(std::span<const double> values) {
  size_ = values.size();
  index_bits_ = static_cast<unsigned>(std::bit_width(size_));
  tie_count_ = 0;
  if (size_ == 0) return;
  const SortKeys keys = radix_sort(values, index_bits_, items_.data(), spare_, context_);
  if (rounding_.is_exact() || keys.scale == 0) return find_ties(values.data(), 0);
  const double widest = rounding_.at(std::max(-keys.least, keys.greatest));
  find_ties(values.data(),
            2 + static_cast<Item>(std::min(widest, keys.greatest - keys.least) * keys.scale));
}

void Sorter::find_ties(const double* values, Item reach) {
  const std::span<const Item> items(items_.data(), size_);
  const unsigned shift = index_bits_;
  const auto is_near = [=](Item first, Item other) {
    return (other >> shift) - (first >> shift) <= reach;
  };
  const auto value = [=](Item item) { return values[item & ((Item{1} << shift) - 1)]; };
  for (auto first = items.begin();
       (first = find_neighbours(first, items.end(), is_near)) != items.end();) {
    const auto ties = [&](Item other) {
      return is_near(*first, other) && rounding_.ties(value(*first), value(other));
    };
    // By doubling steps, since each look at a value may miss the cache.
    auto end = first + 1;
    std::ptrdiff_t step = 1;
    for (; step <= items.end() - end && ties(end[step - 1]); step *= 2) end += step;
    end = std::partition_point(end, end + std::min(step - 1, items.end() - end), ties);
    if (end - first > 1)
      add_tie(static_cast<size_t>(first - items.begin()), static_cast<size_t>(end - items.begin()));
    first = end;
  }
}

void Sorter::add_tie(size_t begin, size_t end) {
  if (tie_count_ == ties_.size()) {
    context_.checkpoint();
    Buffer<TieGroup> longer(context_.budget(), std::min(2 * tie_count_ + 64, items_.size() / 2));
    std::ranges::copy(ties(), longer.begin());
    ties_ = std::move(longer);
  }
  ties_[tie_count_++] = {static_cast<std::uint32_t>(begin), static_cast<std::uint32_t>(end)};
}

void Sorter::centred_ranks(std::int32_t* out) const {
  const auto centred = [size = static_cast<std::int64_t>(size_)](size_t begin, size_t end) {
    return static_cast<std::int32_t>(static_cast<std::int64_t>(begin + end) - size);
  };
  label(
      out, [=](size_t position) { return centred(position, position + 1); },
      [=, groups = ties()](size_t tie) { return centred(groups[tie].begin, groups[tie].end); });
}

void join_ties(std::span<double> values, Rounding rounding, const Context& context) {
  // Continuous data have no ties, and sorting would double their cost. Where the first few rows of
  // an RDM show none, the whole has too few to move a rank correlation.
  constexpr size_t kLeastSample = 1024;
  const size_t sample = std::max(kLeastSample, values.size() / 16);
  if (sample < values.size()) {
    Buffer<double> head(context.budget(), sample);
    std::ranges::copy(values.first(sample), head.begin());
    if (!join_finite(head, rounding, context)) return;
  }
  join_finite(values, rounding, context);
}

}  // namespace similis
