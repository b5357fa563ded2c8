#include <algorithm>
#include <cmath>
#include <vector>

#include <similis/corrections.hpp>

#include "support/sizes.hpp"
#include "support/text.hpp"

namespace similis {

std::vector<double> correct_p_values(std::vector<double> p_values, Correction correction) {
  std::vector<double*> tests;
  for (double& p : p_values) {
    if (p < 0 || p > 1) refuse("a p-value lies between 0 and 1, but one is ", p);
    if (!std::isnan(p)) tests.push_back(&p);
  }
  if (correction == Correction::none) return p_values;
  std::ranges::sort(tests, {}, [](const double* p) { return *p; });
  double level = 1;
  for (size_t rank = tests.size(); rank > 0; --rank) {
    const double sharing = correction == Correction::fdr ? real(rank) : 1;
    double& p = *tests[rank - 1];
    p = level = std::min(level, p * (real(tests.size()) / sharing));
  }
  return p_values;
}

}  // namespace similis
