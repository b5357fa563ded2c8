// Maximising a function without its derivatives, which a score of ranks does not have.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "support/context.hpp"

namespace similis::rdm {

struct Vertex {
  std::vector<double> point;
  double value;
};

/// Gives −∞, and never NaN, where it has no value.
using Landscape = std::function<double(std::span<const double>)>;

/// Nelder and Mead's search for a local maximum, restarted while that helps. It first moves by
/// `step`, and ends when it moves by `tolerance` times that. The result is no worse than the start.
Vertex climb(const Landscape& landscape, std::vector<double> start, double step, double tolerance,
             const Context& context);

}  // namespace similis::rdm
