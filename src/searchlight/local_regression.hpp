// Partial and regression RSA of one RDM after another, on models that are factored once.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "rdm/regression.hpp"

namespace similis::rdm {

/// Empty unless the name is that of a measure that regresses RDMs. `method` estimates the RDMs, so
/// the name may not ask for others.
std::optional<RegressionReport> report_of_measure(std::string_view name, std::string_view method);

/// Refuses any comparison but corr and spearman.
RegressionReport report_of_comparison(std::string_view name, RegressionReport::Kind kind);

class LocalRegression {
 public:
  /// Rows are RDMs without gaps. Without controls, each model has the others for its controls.
  LocalRegression(Matrix models, Matrix controls, RegressionReport report, const Context& context);

  /// How many values an RDM has.
  [[nodiscard]] size_t values() const;

  [[nodiscard]] std::vector<double> score(Buffer<double> entries, const Context& context) const;

 private:
  RegressionReport report_;
  size_t models_;
  std::vector<Regression> regressions_;  ///< one of all the models, or one for each
  std::vector<VariancePartition> partitions_;
};

}  // namespace similis::rdm
