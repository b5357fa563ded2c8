// Ranks with any rule for ties, and the transforms of Lin and Kriegeskorte (2023).
#include <cmath>

#include <similis/rdm_transforms.hpp>

#include "naming/suggestions.hpp"
#include "rdm/condensed.hpp"
#include "representation/block_reader.hpp"
#include "support/text.hpp"

namespace similis::rdm {
namespace {

/// The entries that share one mean rank.
struct TiedEntries {
  size_t size = 0;
  size_t entries_below = 0;
  size_t values_below = 0;
  size_t seen = 0;
};

struct TieRule {
  const char* name;
  size_t (*rank)(const TiedEntries&);
};

constexpr std::array<TieRule, 5> kTieRules = {{
    {"average", nullptr},
    {"min", [](const TiedEntries& tie) { return tie.entries_below + 1; }},
    {"max", [](const TiedEntries& tie) { return tie.entries_below + tie.size; }},
    {"dense", [](const TiedEntries& tie) { return tie.values_below + 1; }},
    {"ordinal", [](const TiedEntries& tie) { return tie.entries_below + tie.seen + 1; }},
}};

/// A group's mean rank lies within the group, so its whole part tells the groups apart.
void replace_mean_ranks(std::span<double> ranks, const TieRule& rule, const Context& context) {
  Buffer<TiedEntries> ties(context.budget(), ranks.size() + 1, TiedEntries{});
  for (const double rank : ranks) {
    if (!std::isnan(rank)) ++ties[static_cast<size_t>(rank)].size;
  }
  for (size_t k = 1; k < ties.size(); ++k) {
    ties[k].entries_below = ties[k - 1].entries_below + ties[k - 1].size;
    ties[k].values_below = ties[k - 1].values_below + (ties[k - 1].size > 0 ? 1 : 0);
  }
  for (double& rank : ranks) {
    if (std::isnan(rank)) continue;
    TiedEntries& tie = ties[static_cast<size_t>(rank)];
    rank = real(rule.rank(tie));
    ++tie.seen;
  }
}

/// Interpolates between the two nearest values, which it reorders.
double interpolated_quantile(std::span<double> values, double share) {
  const double place = share * real(values.size() - 1);
  const auto below = values.begin() + static_cast<std::ptrdiff_t>(place);
  std::nth_element(values.begin(), below, values.end());
  const double rest = place - std::floor(place);
  return rest == 0 ? *below : std::lerp(*below, *std::min_element(below + 1, values.end()), rest);
}

void stretch_entries(std::span<double> entries, double low, double high, const Context& context) {
  if (std::ranges::any_of(entries, [](double entry) { return std::isinf(entry); }))
    refuse("an RDM with an infinite entry cannot be mapped to the range from 0 to 1");
  const auto is_present = [](double entry) { return !std::isnan(entry); };
  Buffer<double> copy(context.budget(), entries.size());
  const std::span present(copy.begin(),
                          std::ranges::copy_if(entries, copy.begin(), is_present).out);
  if (present.empty()) return;
  const double least = interpolated_quantile(present, low);
  const double greatest = interpolated_quantile(present, high);
  for (double& entry : entries) {
    if (!is_present(entry)) continue;
    entry = entry <= least ? 0 : entry >= greatest ? 1 : (entry - least) / (greatest - least);
  }
}

/// Floyd and Warshall's algorithm.
void shorten_paths(std::span<double> entries, const Context& context) {
  Matrix lengths = to_square(entries, context);
  std::ranges::replace_if(
      lengths, [](double length) { return !(length < 1); }, kInfinity);
  const size_t n = lengths.rows();
  for (size_t via = 0; via < n; ++via) {
    context.checkpoint();
    const std::span<const double> onward = lengths.row(via);
    for (size_t i = 0; i < n; ++i) {
      const double first = lengths(i, via);
      const std::span<double> from = lengths.row(i);
      for (size_t j = 0; j < n; ++j) from[j] = std::min(from[j], first + onward[j]);
    }
  }
  for_each_pair(n, [&](size_t position, size_t i, size_t j) {
    if (!std::isnan(entries[position])) entries[position] = lengths(i, j);
  });
}

/// Calls change(entries, context) for each RDM.
template <class Change>
Table change_each_rdm(Table stack, double operations_per_entry, const Options& options,
                      const Change& change) {
  Call call(options, operations_per_entry * real(stack.values.size()));
  const Context context(call);
  context.for_each(stack.rows, [&](size_t rdm, size_t) {
    change(std::span(stack.values).subspan(rdm * stack.columns, stack.columns), context);
    context.advance(1 / real(stack.rows));
  });
  call.finish();
  return stack;
}

}  // namespace

Table rank_with_ties(const MatrixView& stack, std::string_view ties, const Options& options) {
  const TieRule& rule = find_named(kTieRules, ties, "way to rank ties");
  if (rule.rank == nullptr) return rank(stack, options);
  return change_each_rdm(rank(stack, options), 20, options,
                         [&](std::span<double> ranks, const Context& context) {
                           replace_mean_ranks(ranks, rule, context);
                         });
}

Table stretch(const MatrixView& stack, double low, double high, const Options& options) {
  if (!(low >= 0 && low <= high && high <= 1))
    refuse("the two quantiles must rise from at least 0 to at most 1, but they are ", low, " and ",
           high);
  return change_each_rdm(read_table(*borrow_matrix(stack)), 50, options,
                         [&](std::span<double> entries, const Context& context) {
                           stretch_entries(entries, low, high, context);
                         });
}

Table geodesics(const MatrixView& stack, const Options& options) {
  return change_each_rdm(stretch(stack, 0, 1, options), 4 * real(count_conditions(stack.columns)),
                         options, shorten_paths);
}

}  // namespace similis::rdm
