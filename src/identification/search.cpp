#include "identification/search.hpp"

#include <charconv>
#include <complex>
#include <utility>
#include "support/decimal.hpp"

namespace similis {
namespace {

/// How far a candidate is from the function on two probes. At the true value both are 0.
using Gaps = std::complex<double>;

/// Where on the line from a (0) to b (1) the gaps are least.
double nearest_on_line(Gaps a, Gaps b) { return -(std::conj(b - a) * a).real() / std::norm(b - a); }

/// By the secant method; NaN if the gaps do not shrink as they do near a root.
template <class Function>
double find_root(const Function& gaps, double previous, double current) {
  constexpr int kMostSteps = 16;
  const double start = std::max(std::abs(gaps(previous)), std::abs(gaps(current)));
  for (int step = 1; step <= kMostSteps && std::abs(current - previous) > 1e-12 * current; ++step) {
    const double next =
        previous + (current - previous) * nearest_on_line(gaps(previous), gaps(current));
    if (!std::isfinite(next)) break;
    previous = std::exchange(current, next);
    if (step == 4 && !(std::abs(gaps(current)) < 0.02 * start)) return kNaN;
  }
  return current;
}

/// Halves an interval for as long as a bend could take the gaps to 0 within it. Every scoring asks
/// for the same midpoints, so they share the evaluations.
template <class Function, class Found>
void find_roots(const Function& gaps, double low, double high, int halvings, const Found& found) {
  const Gaps a = gaps(low);
  const Gaps b = gaps(high);
  if (!(std::abs(a) + std::abs(b) < (1 + halvings) * 1.05 * std::abs(b - a))) return;
  if (halvings == 0) return found(find_root(gaps, low, high));
  find_roots(gaps, low, (low + high) / 2, halvings - 1, found);
  find_roots(gaps, (low + high) / 2, high, halvings - 1, found);
}

double with_digits(double value, int digits) {
  std::array<char, 32> text{};
  const char* end = std::to_chars(text.data(), text.data() + text.size(), value,
                                  std::chars_format::general, digits)
                        .ptr;
  std::string_view rounded(text.data(), end);
  return take_decimal(rounded).value_or(value);
}

}  // namespace

std::vector<size_t> Search::leads(const Outputs& outputs, Probe::Role role) const {
  std::vector<size_t> found;
  for (size_t k = 0; k < probes_->size(); ++k) {
    if ((*probes_)[k].role == role && outputs.has(k)) found.push_back(k);
  }
  return found;
}

bool Search::is_near(double value, const Reading& reading) const {
  return std::abs(value - reading.value) <= 4 * judge_.tolerance() * std::max(1.0, std::abs(value));
}

void Search::confirm(const NamedMeasure& candidate, const Reading& reading,
                     const Outputs& outputs) {
  const MeasurePtr named = read_as(candidate, reading);
  const ParsedName& parsed = named->parsed;
  if (outputs.transposed && (named->traits.invariances_before_prep != ~0U ||
                             parsed.word("prep").starts_with("transpose")))
    return;
  Verdict verdict = judge_.judge(*named, outputs, false);
  if (verdict.refuted || verdict.distinct_agreements < Verdict::kLeastAgreements) return;
  if (outputs.transposed)
    verdict.match.name =
        parsed.with("prep", parsed.has("prep") ? "transpose+" + parsed.word("prep") : "transpose");
  matches.push_back(std::move(verdict.match));
}

void Search::try_name(const std::string& candidate, const Outputs& outputs, size_t lead) {
  const double value = judge_.value(candidate, lead);
  if (std::isnan(value)) return;
  const MeasurePtr named = find_measure(candidate);
  for (const Reading& reading : readings(*named, outputs.values[lead])) {
    if (is_near(value, reading)) confirm(*named, reading, outputs);
  }
}

void Search::try_name(const std::string& candidate) {
  for (const Outputs& outputs : *views_) {
    for (const size_t lead : leads(outputs, Probe::Role::ordinary)) {
      if (std::isnan(judge_.value(candidate, lead))) continue;
      try_name(candidate, outputs, lead);
      break;
    }
  }
}

void Search::fit(const NameTemplate& open_name, const Outputs& outputs, size_t lead,
                 size_t witness) {
  const std::vector<double> grid = open_name.grid();
  const MeasurePtr sample = try_measure(open_name.at(grid[grid.size() / 2]));
  if (!sample) return;
  const std::vector<Reading> wanted = readings(*sample, outputs.values[lead]);
  const std::vector<Reading> witnessed = readings(*sample, outputs.values[witness]);
  for (size_t r = 0; r < wanted.size(); ++r) {
    const auto gaps = [&](double value) {
      return Gaps(judge_.value(open_name.at(value), lead) - wanted[r].value,
                  judge_.value(open_name.at(value), witness) - witnessed[r].value);
    };
    for (size_t k = 1; k < grid.size(); ++k) {
      find_roots(gaps, grid[k - 1], grid[k], 3, [&](double root) {
        if (std::isfinite(root) && is_near(gaps(root).imag() + witnessed[r].value, witnessed[r]))
          try_roundings(open_name, root, outputs, lead);
      });
    }
  }
}

void Search::try_roundings(const NameTemplate& open_name, double root, const Outputs& outputs,
                           size_t lead) {
  double least = kInfinity;
  for (const int digits : {1, 2, 3, 4, 6, 8, 11}) {
    const size_t before = matches.size();
    try_name(open_name.at(with_digits(root, digits)), outputs, lead);
    if (matches.size() == before) continue;
    // A longer number is kept only if it fits clearly better.
    if (as_good(least, matches.back().error)) {
      matches.resize(before);
    } else {
      least = matches.back().error;
    }
  }
}

void Search::try_template(const NameTemplate& open_name, Probe::Role role) {
  const bool is_real = open_name.token->type == Token::Type::number;
  // Rescaled probes help only with a real number that scales with the inputs, such as a width.
  if (role != Probe::Role::ordinary && (!is_real || open_name.token->most == 1)) return;
  for (const Outputs& outputs : *views_) {
    const std::vector<size_t> ordinary = leads(outputs, Probe::Role::ordinary);
    if (ordinary.size() < 2) continue;
    for (const size_t lead :
         role == Probe::Role::ordinary ? std::vector{ordinary[0]} : leads(outputs, role)) {
      for (const double value : open_name.grid()) try_name(open_name.at(value), outputs, lead);
      if (is_real) fit(open_name, outputs, lead, ordinary[1]);
    }
  }
}

}  // namespace similis
