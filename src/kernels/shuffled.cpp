#include "kernels/shuffled.hpp"

#include "kernels/direct_sums.hpp"
#include "kernels/sums.hpp"

namespace similis {
namespace {

// The product is taken over the lower triangle, in panels of rows. A shuffled input's panel is
// transposed first, so that each of its columns can be fetched as one cache line.

/// A / ‖A‖, or zeros if it has no direction.
template <class T>
struct UnitKernel {
  KernelAngle own;  ///< of the input with itself
  Buffer<T> entries;
};

/// For each panel, its columns up to the end of its diagonal block. Those before that block stand
/// for their mirror images too.
template <class T>
Buffer<T> lower_panels(const Matrix& whole, double factor, const Context& context) {
  constexpr size_t kRows = simd::kPanelRows<T>;
  const Range all{0, whole.rows()};
  Buffer<T> panels(context.budget(),
                   all.pieces(kRows) * (all.pieces(kRows) + 1) / 2 * kRows * kRows, T{0});
  T* line = panels.data();
  for (size_t panel = 0; panel < all.pieces(kRows); ++panel) {
    const Range rows = all.piece(panel, kRows);
    for (size_t j = 0; j < rows.end(); ++j, line += kRows) {
      for (size_t k = 0; k < rows.size; ++k)
        line[k] = static_cast<T>(whole(j, rows.begin + k) * factor * (j < rows.begin ? 2 : 1));
    }
  }
  return panels;
}

template <class T>
Buffer<T> padded_rows(const Matrix& whole, double factor, const Context& context) {
  const size_t stride = round_up(whole.rows(), simd::kPanelRows<T>);
  Buffer<T> rows(context.budget(), whole.rows() * stride, T{0});
  for (size_t i = 0; i < whole.rows(); ++i)
    std::ranges::transform(whole.row(i), &rows[i * stride],
                           [factor](double entry) { return static_cast<T>(entry * factor); });
  return rows;
}

template <class T>
struct FormUnitKernel {
  KernelAngleRequest request;
  bool for_shuffling;

  [[nodiscard]] UnitKernel<T> compute(const CachedMatrix& input, const Context& outer) const {
    // The three passes below then share one Gram matrix.
    const Options whole_gram{.precision = Precision::float64, .route = Route::samples};
    const Context context = outer.step(0).with(whole_gram);
    const Grid alone{
        {std::make_shared<CachedMatrix>(input.reader(), input.kind(), false, Reuse::repeated)},
        {{0, 0}}};
    KernelAngle own = kernel_angles(alone, {{request, kValue}}, context)[0][0];
    if (own.undefined) own.undefined->culprit = nullptr;
    const bool has_direction = !own.undefined && own.has_direction();
    const Matrix whole =
        has_direction ? centre(alone, context) : Matrix(input.rows(), input.rows(), context);
    const double factor = has_direction ? 1 / std::sqrt(squared_norm(whole)) : 0;
    return {own, (for_shuffling ? padded_rows<T> : lower_panels<T>)(whole, factor, context)};
  }

  [[nodiscard]] Matrix centre(const Grid& alone, const Context& context) const {
    const std::vector<KernelSums> sums = kernel_sums<double>(alone, {request.kernel}, context);
    const Margins& margins = sums[0].margins[0];
    const Centring centring(margins, MarginProducts(margins, margins), request.estimator);
    return centred_matrix({alone.inputs[0], margins, centring}, request.kernel, request.estimator,
                          context);
  }

  bool operator==(const FormUnitKernel&) const = default;
};

/// The dot products that the pairs of a grid need, four by four where there are many.
template <class T>
class PairSums {
 public:
  explicit PairSums(const Grid& grid) : grid_(grid), places_(grid.inputs.size(), kUnused) {
    for (const auto [x, y] : grid.pairs) {
      for (const auto& [input, side] : {std::pair(x, &xs_), std::pair(y, &ys_)}) {
        if (places_[input] != kUnused) continue;
        places_[input] = side->size();
        side->push_back(input);
      }
    }
    blocked_ = std::min(xs_.size(), ys_.size()) >= 3;
    sums_.resize(blocked_ ? round_up(xs_.size(), 4) * round_up(ys_.size(), 4) : grid.pairs.size());
  }

  /// Whether `add` wants the lines of the shuffled panels in their order, since it reads them
  /// often.
  [[nodiscard]] bool wants_gathered() const { return blocked_; }

  void add(const std::vector<const T*>& rows, size_t lines) {
    for (size_t k = 0; k < grid_.pairs.size() && !blocked_; ++k) {
      auto [fixed, shuffled] = grid_.pairs[k];
      if (grid_.inputs[fixed]->order()) std::swap(fixed, shuffled);
      sums_[k] += simd::typed<T>().dot_gathered(rows[fixed], rows[shuffled],
                                                grid_.inputs[shuffled]->order()->data(), lines);
    }
    const size_t size = lines * simd::kPanelRows<T>;
    const auto four = [&](const std::vector<size_t>& side, size_t first) {
      std::array<const T*, 4> pointers{};
      for (size_t k = 0; k < 4; ++k)
        pointers.at(k) = rows[side[std::min(first + k, side.size() - 1)]];
      return pointers;
    };
    for (size_t a = 0; a < xs_.size() && blocked_; a += 4) {
      for (size_t b = 0; b < ys_.size(); b += 4)
        simd::typed<T>().dots_4x4(four(xs_, a).data(), four(ys_, b).data(), size,
                                  &sums_[block(a, b)]);
    }
  }

  [[nodiscard]] double operator[](size_t pair) const {
    const size_t a = places_[grid_.pairs[pair].x];
    const size_t b = places_[grid_.pairs[pair].y];
    return sums_[blocked_ ? block(a, b) + a % 4 * 4 + b % 4 : pair];
  }

 private:
  static constexpr size_t kUnused = ~size_t{0};

  [[nodiscard]] size_t block(size_t a, size_t b) const {
    return 16 * (a / 4 * divide_up(ys_.size(), 4) + b / 4);
  }

  const Grid& grid_;
  std::vector<size_t> places_;  ///< among xs_ or ys_; a shuffled input is never on both sides
  std::vector<size_t> xs_;
  std::vector<size_t> ys_;
  bool blocked_;
  std::vector<double> sums_;
};

template <class T>
std::vector<KernelAngle> align_cached(const Grid& grid, const KernelAngleRequest& request,
                                      const Context& context) {
  const size_t n = grid.inputs.front()->rows();
  const size_t count = grid.inputs.size();
  constexpr size_t kRows = simd::kPanelRows<T>;
  std::vector<std::shared_ptr<const UnitKernel<T>>> kernels;
  for (const CachedMatrixPtr& input : grid.inputs) {
    const bool shuffled = input->original() != nullptr;
    kernels.push_back(
        (shuffled ? input->original() : input)->get(FormUnitKernel<T>{request, shuffled}, context));
  }
  const size_t stride = round_up(n, kRows);
  Buffer<T> scratch(context.budget(), (count + 1) * stride * kRows);
  T* transposed = &scratch[count * stride * kRows];
  std::vector<const T*> panels(count);
  PairSums<T> sums(grid);
  for (size_t first = 0, offset = 0; first < n; first += kRows, offset += first * kRows) {
    if (first % 256 == 0) context.checkpoint();
    const size_t end = std::min(first + kRows, n);
    for (size_t k = 0; k < count; ++k) {
      const Order* order = grid.inputs[k]->order().get();
      T* own = &scratch[k * stride * kRows];
      panels[k] = order == nullptr ? &kernels[k]->entries[offset] : own;
      if (order == nullptr) continue;
      std::array<const T*, kRows> rows{};  // those past the end meet zeros
      for (size_t i = 0; i < kRows; ++i)
        rows.at(i) = &kernels[k]->entries[(*order)[std::min(first + i, n - 1)] * stride];
      const bool gather = sums.wants_gathered();
      simd::typed<T>().interleave_rows(rows.data(), stride, gather ? transposed : own);
      if (gather) simd::typed<T>().gather_lines(transposed, order->data(), end, own);
    }
    sums.add(panels, end);
  }
  std::vector<KernelAngle> angles;
  for (size_t pair = 0; pair < grid.pairs.size(); ++pair) {
    const KernelAngle& x = kernels[grid.pairs[pair].x]->own;
    const KernelAngle& y = kernels[grid.pairs[pair].y]->own;
    angles.push_back({x.x, y.x, Cosine::of(sums[pair]), x.undefined ? x.undefined : y.undefined});
  }
  return angles;
}

}  // namespace

bool suits_cached_kernels(const Grid& grid, const std::vector<Demand>& demands,
                          const Context& context) {
  // An entry that is gathered costs as much as this many multiplications in a product.
  constexpr double kGatherCost = 12;
  const auto is_shuffled = [](const CachedMatrixPtr& input) {
    return input->original() != nullptr;
  };
  const auto has_one_shuffled = [&](Pair pair) {
    return is_shuffled(grid.inputs[pair.x]) != is_shuffled(grid.inputs[pair.y]);
  };
  if (!std::ranges::all_of(grid.pairs, has_one_shuffled)) return false;
  const double n = real(grid.inputs.front()->rows());
  double products = 0;
  for (const auto [x, y] : grid.pairs)
    products += n * real(grid.inputs[x]->columns()) * real(grid.inputs[y]->columns());
  const bool all_linear = std::ranges::all_of(
      demands, [](const Demand& demand) { return demand.request.kernel.is_linear(); });
  const double matrices =
      real(demands.size() * grid.inputs.size()) * (is_single_precision(grid, context) ? 0.5 : 1) +
      1;
  // The matrices are shared by all the shuffles under way, so the whole limit counts.
  return matrices * n * n * sizeof(double) < 0.75 * real(context.budget()->limit()) &&
         (!all_linear ||
          products >
              n * n / 2 * (kGatherCost * real(grid.inputs.size()) / 2 + real(grid.pairs.size())));
}

std::vector<std::vector<KernelAngle>> shuffled_angles(const Grid& grid,
                                                      const std::vector<Demand>& demands,
                                                      const Context& context) {
  const auto route =
      is_single_precision(grid, context) ? align_cached<float> : align_cached<double>;
  std::vector<std::vector<KernelAngle>> angles;
  angles.reserve(demands.size());
  for (const Demand& demand : demands) angles.push_back(route(grid, demand.request, context));
  return angles;
}

}  // namespace similis
