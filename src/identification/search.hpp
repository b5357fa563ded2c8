// Tries candidate names against a function's outputs, and fits the numbers that they leave open.
#pragma once

#include "identification/candidates.hpp"
#include "identification/judge.hpp"

namespace similis {

/// Whether an error differs from the best by no more than rounding would explain.
inline bool as_good(double error, double best) { return error <= std::max(4 * best, 1e-9); }

/// One thread's share of a search.
class Search {
 public:
  Search(const std::vector<Probe>& probes, const std::vector<Outputs>& views, double tolerance)
      : probes_(&probes), views_(&views), judge_(probes, tolerance) {}

  void try_name(const std::string& candidate);

  /// Looks for the value at which the candidate gives the function's output on a probe of that
  /// role.
  void try_template(const NameTemplate& open_name, Probe::Role role);

  std::vector<Match> matches;

 private:
  /// The probes of that role on which the function gave a value.
  [[nodiscard]] std::vector<size_t> leads(const Outputs& outputs, Probe::Role role) const;
  [[nodiscard]] bool is_near(double value, const Reading& reading) const;
  void try_name(const std::string& candidate, const Outputs& outputs, size_t lead);
  void fit(const NameTemplate& open_name, const Outputs& outputs, size_t lead, size_t witness);
  void try_roundings(const NameTemplate& open_name, double root, const Outputs& outputs,
                     size_t lead);
  void confirm(const NamedMeasure& candidate, const Reading& reading, const Outputs& outputs);

  const std::vector<Probe>* probes_;
  const std::vector<Outputs>* views_;
  Judge judge_;
};

}  // namespace similis
