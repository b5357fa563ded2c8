// Partial and regression RSA of one RDM after another, on models that are factored once.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "rdm/regression.hpp"

namespace similis::rdm {

/// What is asked of a regression.
struct LocalReport {
  enum class Kind { effect, r2, common, partition };

  Kind kind = Kind::effect;
  double Effect::*effect = &Effect::partial;
  bool ranks = false;

  /// Empty unless the name is of the families partial_rsa and regression_rsa. `method` estimates
  /// the RDMs, so the name may not ask for others.
  static std::optional<LocalReport> of_measure(std::string_view name, std::string_view method);
  /// Refuses any comparison but corr and spearman.
  static LocalReport of_comparison(std::string_view name, Kind kind);
};

class LocalRegression {
 public:
  /// Rows are RDMs without gaps. Without controls, each model has the others for its controls.
  LocalRegression(Matrix models, Matrix controls, LocalReport report, const Context& context);

  /// How many values an RDM has.
  [[nodiscard]] size_t values() const;

  [[nodiscard]] std::vector<double> score(Buffer<double> entries, const Context& context) const;

 private:
  LocalReport report_;
  size_t models_;
  std::vector<Regression> regressions_;  ///< one of all the models, or one for each
  std::vector<VariancePartition> partitions_;
};

}  // namespace similis::rdm
