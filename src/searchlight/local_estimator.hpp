// The RDM of each neighbourhood, by the quickest route that gives what `estimate` would.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <similis/searchlight.hpp>

#include "searchlight/mean_route.hpp"
#include "searchlight/noise_route.hpp"

namespace similis::rdm {

class LocalEstimator {
 public:
  /// Refuses a design, or a way to estimate noise, that would fail in every neighbourhood. The
  /// arguments must outlive it.
  LocalEstimator(const MatrixView& measurements, const Neighbourhoods& neighbourhoods,
                 const LocalEstimation& estimation, const Context& context);
  LocalEstimator(const LocalEstimator&) = delete;
  LocalEstimator& operator=(const LocalEstimator&) = delete;

  [[nodiscard]] size_t conditions() const { return conditions_.sizes.size(); }

  using Take = std::function<void(size_t neighbourhood, Buffer<double> entries)>;

  /// Calls `take` from several threads. `keeps_ties` is for RDMs that may be ranked.
  void for_each_rdm(bool keeps_ties, const Context& outer, const Take& take) const;

 private:
  void check_noise(size_t columns) const;
  void rehearse(size_t columns) const;
  [[nodiscard]] std::vector<double> estimate_in_general(const MatrixView& values,
                                                        const MatrixView& noise,
                                                        const Options& options) const;
  void run(const std::vector<size_t>& columns, bool keeps_ties, double* entries,
           const Context& context) const;

  const Neighbourhoods& neighbourhoods_;
  const Design& design_;
  const Estimator& estimator_;
  BlockReaderPtr reader_;
  BlockReaderPtr residuals_;  ///< null if there are none
  std::string noise_method_;
  Grouping conditions_;
  size_t largest_ = 0;  ///< the columns of the largest neighbourhood
  std::optional<MeanRoute> mean_route_;
  std::optional<NoiseRoute> noise_route_;
};

}  // namespace similis::rdm
