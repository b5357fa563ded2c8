// Compares a function's outputs on the probes with the values of a named measure.
#pragma once

#include <cmath>
#include <map>

#include <similis/identify.hpp>

#include "identification/probes.hpp"
#include "measures/table.hpp"

namespace similis {

/// What a function gave on each probe.
struct Outputs {
  /// With `transposed`, it is given features × samples.
  Outputs(const BlackBox& function, const std::vector<Probe>& probes, bool transposed);

  [[nodiscard]] bool has(size_t probe) const { return std::isfinite(values[probe]); }
  [[nodiscard]] bool varies() const;

  bool transposed;
  std::vector<double> values;
  std::vector<bool> threw;
  std::vector<Departure> failures;
};

struct Verdict {
  /// Agreement on fewer probes than this could be a coincidence.
  static constexpr size_t kLeastAgreements = 3;

  Match match;
  size_t agreements = 0;
  double worst_error = 0;          ///< over all probes, including those that disagree
  size_t distinct_agreements = 0;  ///< counts each value once, since saturated measures repeat one
  bool refuted = false;            ///< whether a strict probe gave another value
};

/// Scores names on the probes, keeping the probes' reductions. It serves one thread.
class Judge {
 public:
  Judge(const std::vector<Probe>& probes, double tolerance)
      : probes_(&probes), tolerance_(tolerance), inputs_(probes.size()) {}

  /// NaN if the name is wrong or has no value there.
  double value(const std::string& name, size_t probe);

  /// With `thorough`, it goes on after a refutation.
  Verdict judge(const NamedMeasure& named, const Outputs& outputs, bool thorough);

  [[nodiscard]] double tolerance() const { return tolerance_; }

 private:
  const std::vector<Probe>* probes_;
  double tolerance_;
  std::vector<std::vector<Representation>> inputs_;
  std::map<std::pair<std::string, size_t>, double> known_;
};

}  // namespace similis
