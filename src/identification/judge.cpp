#include "identification/judge.hpp"

#include <similis/compare.hpp>

#include "catalog/registry.hpp"

namespace similis {

Outputs::Outputs(const BlackBox& function, const std::vector<Probe>& probes, bool transposed)
    : transposed(transposed), values(probes.size(), kNaN), threw(probes.size()) {
  const auto given = [&](const Table& table) {
    return transposed ? read_table(*borrow_matrix(table.view().transposed())) : table;
  };
  for (size_t k = 0; k < probes.size(); ++k) {
    try {
      values[k] = function(given(probes[k].x), given(probes[k].y));
    } catch (const std::exception& error) {
      threw[k] = true;
      failures.push_back({probes[k].description, kNaN, kNaN, error.what()});
    }
  }
}

bool Outputs::varies() const {
  const auto is_finite = [](double value) { return std::isfinite(value); };
  const auto first = std::ranges::find_if(values, is_finite);
  return std::any_of(first, values.end(),
                     [&](double value) { return is_finite(value) && value != *first; });
}

double Judge::value(const std::string& name, size_t probe) {
  const auto [known, is_new] = known_.emplace(std::pair(name, probe), kNaN);
  if (!is_new) return known->second;
  std::vector<Representation>& pair = inputs_[probe];
  for (const Table* table : {&(*probes_)[probe].x, &(*probes_)[probe].y}) {
    if (pair.size() < 2)
      pair.push_back(Representation::borrow(table->view(), Kind::features, Reuse::repeated));
  }
  try {
    return known->second = compare(pair[0], pair[1], name, {.threads = 1, .cautions = false});
  } catch (const std::invalid_argument&) {
    return kNaN;
  }
}

Verdict Judge::judge(const NamedMeasure& named, const Outputs& outputs, bool thorough) {
  Verdict verdict{{named.name}};
  // An unbounded measure has no unit, so a value near 0 is compared on the scale of its first
  // value.
  double floor = std::isfinite(named.traits.high) ? 1 : 0;
  std::vector<double> distinct;
  for (size_t k = 0; k < probes_->size() && (thorough || !verdict.refuted); ++k) {
    if (outputs.threw[k]) continue;
    const double expected = value(named.name, k);
    if (std::isnan(expected)) continue;
    if (floor == 0) floor = std::abs(expected) / 10;
    const double difference = std::abs(outputs.values[k] - expected);
    const double error = difference == 0 ? 0 : difference / std::max(floor, std::abs(expected));
    if (outputs.has(k)) verdict.worst_error = std::max(verdict.worst_error, error);
    if (error <= tolerance_) {
      verdict.match.error = std::max(verdict.match.error, error);
      ++verdict.agreements;
      const double step = 10 * tolerance_ * std::max(floor, std::abs(expected));
      if (std::ranges::all_of(distinct,
                              [&](double other) { return std::abs(other - expected) > step; }))
        distinct.push_back(expected);
    } else {
      verdict.match.departures.push_back(
          {(*probes_)[k].description, expected, outputs.values[k], ""});
      verdict.refuted = verdict.refuted || (outputs.has(k) && (*probes_)[k].is_strict());
    }
  }
  verdict.distinct_agreements = distinct.size();
  return verdict;
}

Validation validate(const BlackBox& function, std::string_view name, const Probing& probing) {
  if (!(probing.tolerance > 0)) refuse("the tolerance must be positive, not ", probing.tolerance);
  const MeasurePtr named = resolve_measure(name);
  const std::vector<Probe> probes = make_probes(probing.seed);
  const Outputs outputs(function, probes, false);
  const Verdict verdict = Judge(probes, probing.tolerance).judge(*named, outputs, true);
  return {verdict.match.departures.empty() && verdict.agreements >= Verdict::kLeastAgreements,
          named->name,
          verdict.worst_error,
          verdict.agreements,
          verdict.match.departures,
          outputs.failures};
}

}  // namespace similis
