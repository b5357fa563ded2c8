// Euclidean and correlation RDMs of many neighbourhoods.
//
// The measurements are averaged by condition once, and laid out so that a neighbourhood's patterns
// are a few whole cache lines for each column.
#pragma once

#include <vector>

#include "rdm/observations.hpp"

namespace similis::rdm {

class MeanRoute {
 public:
  /// Only the columns that are `used` are kept.
  MeanRoute(const BlockReader& reader, const std::vector<char>& used, const Grouping& conditions,
            bool correlates, const Context& context);

  /// `keeps_ties` is for RDMs that may be ranked. The scratch grows as needed.
  void run(const std::vector<size_t>& columns, bool keeps_ties, Buffer<double>& scratch,
           double* entries, const Context& context) const;

 private:
  size_t conditions_;
  bool correlates_;
  std::vector<size_t> places_;  ///< of each used column among the rows of `means_`
  Matrix means_;
  std::vector<char> repeats_;  ///< for each row of `means_`
};

}  // namespace similis::rdm
