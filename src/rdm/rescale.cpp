// Bringing RDMs with different gaps to one scale.
#include <cmath>

#include <similis/rdm_transforms.hpp>

#include "naming/suggestions.hpp"
#include "rdm/observations.hpp"
#include "support/text.hpp"

namespace similis::rdm {
namespace {

struct EntryWeighting {
  const char* name;
  double (*weight)(double entry, size_t present);
};

constexpr std::array<EntryWeighting, 3> kEntryWeightings = {{
    {"evidence", [](double entry, size_t) { return std::max(entry * entry, 0.2 * 0.2); }},
    {"setsize", [](double, size_t present) { return 1 / real(present); }},
    {"simple", [](double, size_t) { return 1.0; }},
}};

/// The entries that an RDM has. Most of a large arrangement's partial RDMs have few.
struct PartialRdm {
  std::vector<size_t> positions;
  std::vector<double> entries;
  std::vector<double> weights;
  double factor = 1;
};

/// The mean of the scaled RDMs, at unit norm; 0 where none has an entry.
std::vector<double> unit_mean(const std::vector<PartialRdm>& rdms, size_t size, bool weighted) {
  std::vector<double> mean(size);
  std::vector<double> totals(size);
  for (const PartialRdm& rdm : rdms) {
    for (size_t k = 0; k < rdm.positions.size(); ++k) {
      const double weight = weighted ? rdm.weights[k] : 1;
      mean[rdm.positions[k]] += weight * (rdm.factor * rdm.entries[k]);
      totals[rdm.positions[k]] += weight;
    }
  }
  for (size_t k = 0; k < size; ++k) mean[k] = totals[k] > 0 ? mean[k] / totals[k] : 0;
  const double norm = std::sqrt(squared_norm(mean));
  for (double& value : mean) value = norm > 0 ? value / norm : 0;
  return mean;
}

/// Gives each RDM the norm that the mean has on its entries.
void match_norms(std::vector<PartialRdm>& rdms, const std::vector<double>& mean) {
  for (PartialRdm& rdm : rdms) {
    double wanted = 0;
    for (const size_t position : rdm.positions) wanted += mean[position] * mean[position];
    const double own = squared_norm(rdm.entries);
    rdm.factor = own > 0 ? std::sqrt(wanted / own) : 0;
  }
}

void settle_factors(std::vector<PartialRdm>& rdms, size_t size, double threshold,
                    const Context& context) {
  constexpr size_t kMostRescalings = 100'000;
  std::vector<double> mean = unit_mean(rdms, size, false);
  for (size_t round = 0; round < kMostRescalings; ++round) {
    context.checkpoint();
    match_norms(rdms, mean);
    std::vector<double> next = unit_mean(rdms, size, true);
    add_scaled(next, -1, mean);
    if (squared_norm(mean) <= threshold) return;
    mean = std::move(next);
  }
  refuse("the scales did not settle in ", kMostRescalings, " rounds; raise the threshold");
}

}  // namespace

Rescaling rescale(const MatrixView& stack, std::string_view weighting, double threshold,
                  const Options& options) {
  const EntryWeighting& rule = find_named(kEntryWeightings, weighting, "way to weigh entries");
  if (!(threshold > 0)) refuse("the threshold must be positive, not ", threshold);
  Call call(options);
  const Context context(call);
  const Matrix given = read_finite(stack, "the RDMs", true, context);
  std::vector<PartialRdm> rdms(stack.rows);
  for (size_t r = 0; r < stack.rows; ++r) {
    PartialRdm& rdm = rdms[r];
    for (size_t k = 0; k < stack.columns; ++k) {
      if (std::isnan(given(r, k))) continue;
      rdm.positions.push_back(k);
      rdm.entries.push_back(given(r, k));
    }
    for (const double entry : rdm.entries)
      rdm.weights.push_back(rule.weight(entry, rdm.entries.size()));
  }
  settle_factors(rdms, stack.columns, threshold, context);
  const Table blank{stack.rows, stack.columns, std::vector(given.size(), kNaN)};
  Rescaling result{blank, blank};
  for (size_t r = 0; r < stack.rows; ++r) {
    for (size_t k = 0; k < rdms[r].positions.size(); ++k) {
      const size_t place = r * stack.columns + rdms[r].positions[k];
      result.rdms.values[place] = rdms[r].factor * rdms[r].entries[k];
      result.weights.values[place] = rdms[r].weights[k];
    }
  }
  call.finish();
  return result;
}

}  // namespace similis::rdm
