#include "kernels/kernel_angle.hpp"

#include "kernels/direct_sums.hpp"
#include "kernels/sums.hpp"
#include "representation/gram_difference.hpp"
#include "representation/precision.hpp"

namespace similis {
namespace {

using State = Margins::State;

// A self term this many times smaller than the sums behind it has cancelled, even in float64.
constexpr double kCancellation = 1e6;

/// One input under one kernel and estimator.
struct Self {
  std::optional<Centring> centring;
  double squared_norm = 0;
  double log_trace = -kInfinity;
  bool cancelled = false;
  double single_error = 0;  ///< what float32 products would add to a cosine, at most

  [[nodiscard]] bool is_zero() const {
    return !centring || squared_norm <= centring->noise_floor();
  }
};

Self examine(const Margins& margins, Estimator estimator) {
  Self self;
  if (margins.state == State::out_of_range) self.single_error = kInfinity;
  if (margins.state != State::computed) return self;
  const MarginProducts own(margins, margins);
  const Centring& centring = self.centring.emplace(margins, own, estimator);
  const Centring gretton(margins, own, Estimator::gretton);
  self.squared_norm = centring.product(centring, own, margins.squares);
  self.log_trace = gretton.log_scale() + std::log(gretton.trace());
  self.cancelled = self.squared_norm * kCancellation < centring.magnitude();

  // Rounding errors of entries are independent, but for equal rows; √n leaves room for those.
  const double n = real(margins.diagonal.size());
  const simd::EntryMap& entries = margins.map.entries;
  const double largest_entry = std::sqrt(margins.squares) + n * entries.offset;
  const double entry_error =
      margins.map.rounding * (entries.curve == simd::Curve::exp ? std::min(1.0, largest_entry) : 1);
  self.single_error = self.is_zero()
                          ? kInfinity
                          : kSingleRounding * (centring.magnitude() / self.squared_norm +
                                               entry_error * std::sqrt(n / self.squared_norm));
  return self;
}

/// Turns the sums of one pass into angles for one demand.
class Finisher {
 public:
  Finisher(const Grid& grid, const KernelSums& sums, const Demand& demand, bool single)
      : grid_(grid), sums_(sums), demand_(demand), single_(single) {
    selves_.reserve(sums.margins.size());
    for (const Margins& margins : sums.margins)
      selves_.push_back(examine(margins, demand.request.estimator));
  }

  /// Empty if float32 was not enough.
  [[nodiscard]] std::optional<KernelAngle> finish(size_t pair, const Context& context) const {
    const auto [i, j] = grid_.pairs[pair];
    KernelAngle angle;
    for (const size_t input : {i, j}) {
      if (sums_.margins[input].state != State::undefined) continue;
      angle.undefined.emplace(sums_.margins[input].reason, grid_.inputs[input].get());
      return angle;
    }
    Self x = selves_[i];
    Self y = selves_[j];
    const bool precise = !single_ && demand_.sensitivities != 0;
    if (precise && (x.cancelled || y.cancelled)) {
      angle.cosine = uncancelled_cosine(pair, x, y, context);
    } else if (!x.is_zero() && !y.is_zero()) {
      const MarginProducts margins(sums_.margins[i], sums_.margins[j]);
      const double product = x.centring->product(*y.centring, margins, sums_.products[pair]);
      angle.cosine = cosine_of(product, x, y);
    }
    const double error = single_ ? x.single_error + y.single_error : 0;
    angle.rough = error > kSingleTolerance || x.cancelled || y.cancelled;
    angle.x = side(x);
    angle.y = side(y);
    const bool exact = i == j || !angle.has_direction();
    if (i == j && angle.has_direction()) angle.cosine = Cosine::of(1);
    const unsigned sensitivities =
        exact ? std::min<unsigned>(demand_.sensitivities, kValue) : demand_.sensitivities;
    if (single_ && !tolerates(angle.cosine, error, sensitivities)) return std::nullopt;
    if (precise && (sensitivities & kNearOne) != 0 && angle.cosine.needs_direct_gap()) {
      angle.cosine = direct_gap(pair, x, y, context);
    }
    return angle;
  }

 private:
  [[nodiscard]] CentredKernel centred(size_t input) const {
    return {grid_.inputs[input], sums_.margins[input], *selves_[input].centring};
  }

  [[nodiscard]] KernelAngle::Side side(const Self& self) const {
    if (self.is_zero()) return {-kInfinity, self.log_trace};
    const KernelAngleRequest& request = demand_.request;
    const double divisor =
        divisor_for(request.estimator, request.divisor, grid_.inputs.front()->represented_rows());
    return {self.centring->log_scale() + std::log(self.squared_norm / divisor) / 2, self.log_trace};
  }

  static Cosine cosine_of(double product, const Self& x, const Self& y) {
    if (x.is_zero() || y.is_zero()) return {};
    return Cosine::of(product / (std::sqrt(x.squared_norm) * std::sqrt(y.squared_norm)));
  }

  /// The cosine from explicitly centred entries. It also corrects the squared norms in x and y.
  Cosine uncancelled_cosine(size_t pair, Self& x, Self& y, const Context& context) const {
    const auto [i, j] = grid_.pairs[pair];
    const DirectSums sums =
        direct_sums(centred(x.centring ? i : j), centred(y.centring ? j : i),
                    demand_.request.kernel, demand_.request.estimator, 1, context);
    x.squared_norm = sums.xx;
    y.squared_norm = sums.yy;
    x.cancelled = y.cancelled = false;
    return cosine_of(sums.xy, x, y);
  }

  [[nodiscard]] Cosine direct_gap(size_t pair, const Self& x, const Self& y,
                                  const Context& context) const {
    const auto [i, j] = grid_.pairs[pair];
    const auto& [kernel, estimator, divisor, batch] = demand_.request;
    const double weight = std::sqrt(x.squared_norm / y.squared_norm);
    const bool by_features =
        sums_.from_features && !selves_[i].cancelled && !selves_[j].cancelled &&
        context.affords(gram_difference_bytes(*grid_.inputs[i], *grid_.inputs[j]));
    const double difference =
        by_features
            ? difference_from_features(centred(i), centred(j), kernel, estimator, weight, context)
            : direct_sums(centred(i), centred(j), kernel, estimator, weight, context).difference;
    return Cosine::from_gap(difference / (2 * x.squared_norm));
  }

  const Grid& grid_;
  const KernelSums& sums_;
  const Demand& demand_;
  bool single_;
  std::vector<Self> selves_;
};

using PartialResults = std::vector<std::vector<std::optional<KernelAngle>>>;

/// One pass in precision T over the pairs and kernels that still lack a result.
template <class T>
void fill_gaps(const Grid& whole, const std::vector<Demand>& demands, PartialResults& results,
               const Context& context) {
  std::vector<size_t> open_pairs;
  std::vector<Kernel> kernels;
  for (size_t pair = 0; pair < whole.pairs.size(); ++pair) {
    for (size_t d = 0; d < demands.size(); ++d) {
      if (results[d][pair]) continue;
      const Kernel& kernel = demands[d].request.kernel;
      if (open_pairs.empty() || open_pairs.back() != pair) open_pairs.push_back(pair);
      if (std::ranges::find(kernels, kernel) == kernels.end()) kernels.push_back(kernel);
    }
  }
  if (open_pairs.empty()) return;
  const Grid grid = open_pairs.size() == whole.pairs.size() ? whole : whole.select(open_pairs);
  const std::vector<KernelSums> sums = kernel_sums<T>(grid, kernels, context);
  const Context each = context.step(0).split(open_pairs.size());
  for (size_t d = 0; d < demands.size(); ++d) {
    const auto kernel = std::ranges::find(kernels, demands[d].request.kernel);
    if (kernel == kernels.end()) continue;
    const Finisher finisher(grid, sums[static_cast<size_t>(kernel - kernels.begin())], demands[d],
                            std::is_same_v<T, float>);
    context.for_each(open_pairs.size(), [&](size_t pair, size_t) {
      auto& result = results[d][open_pairs[pair]];
      if (!result || result->rough) result = finisher.finish(pair, each);
    });
  }
}

}  // namespace

bool is_single_precision(const Grid& grid, const Context& context) {
  return std::ranges::all_of(
      grid.inputs, [&](const CachedMatrixPtr& input) { return allows_single(*input, context); });
}

std::vector<std::vector<KernelAngle>> kernel_angles(const Grid& grid,
                                                    const std::vector<Demand>& demands,
                                                    const Context& context) {
  PartialResults results(demands.size(),
                         std::vector<std::optional<KernelAngle>>(grid.pairs.size()));
  const bool single = is_single_precision(grid, context);
  if (single) fill_gaps<float>(grid, demands, results, context);
  fill_gaps<double>(grid, demands, results, context.step(single ? 0 : 1));
  std::vector<std::vector<KernelAngle>> angles(demands.size());
  for (size_t d = 0; d < demands.size(); ++d) {
    angles[d].reserve(grid.pairs.size());
    for (auto& result : results[d]) angles[d].push_back(std::move(*result));
  }
  return angles;
}

}  // namespace similis
