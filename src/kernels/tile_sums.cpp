// Any kernel, a tile at a time. A task makes one tile of every input's Gram matrix, maps it to
// every kernel, and multiplies all the pairs while the tiles are in the cache.
#include "kernels/pair_products.hpp"
#include "kernels/sums.hpp"

namespace similis {
namespace {

using State = Margins::State;

/// Decides whether an input takes part in the pass, and starts its margins.
template <class T>
Margins start_margins(const Gram<T>& gram, const Kernel& kernel, const Context& context) {
  Margins margins;
  const auto summary = gram.input().get(SummariseColumns{}, context);
  if ((kernel.type == Kernel::Type::uncentred ? summary->magnitude : summary->spread) == 0) {
    margins.state = State::zero;
    return margins;
  }
  try {
    const std::optional<KernelMap> map = shifted_kernel_map(gram, kernel, context);
    margins.state = map ? State::computed : State::out_of_range;
    if (!map) return margins;
    margins.map = *map;
  } catch (const Undefined& undefined) {
    margins.state = State::undefined;
    margins.reason = undefined.what();
    return margins;
  }
  const size_t n = gram.input().rows();
  margins.row_sums = {context.budget(), n, 0.0};
  margins.diagonal = {context.budget(), n, margins.map.diagonal};
  if (!kernel.uses_distances())
    simd::typed<double>().accumulate(gram.diagonal().data(), n, margins.diagonal.data());
  return margins;
}

std::vector<Pair> with_self_pairs(const Grid& grid) {
  std::vector<Pair> pairs = grid.pairs;
  for (size_t i = 0; i < grid.inputs.size(); ++i) pairs.push_back({i, i});
  return pairs;
}

template <class T>
class TilePass {
 public:
  TilePass(const Grid& grid, const std::vector<Kernel>& kernels, const Context& context)
      : grid_(grid),
        kernels_(kernels),
        inputs_(grid.inputs.size()),
        grams_(inputs_),
        pairs_(with_self_pairs(grid), inputs_),
        tiling_(grid.inputs.front()->rows(), choose_side(context)),
        sums_(kernels.size()) {}

  std::vector<KernelSums> run(const Context& outer) && {
    const size_t n = grid_.inputs.front()->rows();
    outer.require(real(inputs_ * (1 + 2 * kernels_.size()) * n * sizeof(double)) +
                  tile_bytes(tiling_.side()));
    const double share = prepare(outer);
    size_t gram_scratch = 0;
    for (const auto& gram : grams_)
      gram_scratch = std::max(gram_scratch, gram->scratch_size(tiling_.side()));
    const size_t scratch_size = (kernels_.size() * inputs_ + 1) * tile_stride() + gram_scratch;
    const Context context = outer.step(share).with_scratch(real(scratch_size * sizeof(T)));
    Scratch<T> scratch(context, scratch_size);
    Buffer<double> totals(context.budget(), kernels_.size() * pairs_.size(), 0.0);
    context.reduce<double>(
        tiling_.count(), margins_offset(kernels_.size(), 0),
        [&](size_t index, double* partial, size_t slot) {
          sum_tile(tiling_[index], scratch[slot], partial, context);
          context.advance(1 / real(tiling_.count()));
        },
        [&](size_t index, const double* partial) { merge(tiling_[index], partial, totals); });
    for (size_t k = 0; k < kernels_.size(); ++k) {
      const auto total = [&](size_t pair) {
        return 2 * totals[k * pairs_.size() + pairs_.position(pair)];
      };
      for (size_t pair = 0; pair < grid_.pairs.size(); ++pair)
        sums_[k].products.push_back(total(pair));
      for (size_t i = 0; i < inputs_; ++i) {
        sums_[k].margins[i].magnitude = sums_[k].margins[i].squares = total(grid_.pairs.size() + i);
      }
    }
    return std::move(sums_);
  }

 private:
  [[nodiscard]] double tile_bytes(size_t side) const {
    return real((kernels_.size() * inputs_ + 1) * side * side * sizeof(T));
  }

  [[nodiscard]] size_t choose_side(const Context& context) const {
    constexpr double kMostBytes = 32e6;
    size_t side = kTileSide;
    while (side > simd::kTileUnit &&
           (tile_bytes(side) > kMostBytes || !context.affords(4 * tile_bytes(side)))) {
      side /= 2;
    }
    return side;
  }

  /// A few cache lines more than a tile, so that equal offsets in many tiles fall into different
  /// sets.
  [[nodiscard]] size_t tile_stride() const { return tiling_.area() + 3 * simd::kPanelRows<T>; }

  /// A task's result is every kernel's pair products, then every kernel's and input's two margins.
  [[nodiscard]] size_t margins_offset(size_t kernel, size_t input) const {
    return kernels_.size() * pairs_.size() + (kernel * inputs_ + input) * 2 * tiling_.side();
  }

  /// Returns the share of the work that is left for the tiles.
  double prepare(const Context& context) {
    const bool medians =
        std::ranges::any_of(kernels_, [](const Kernel& k) { return k.threshold > 0; });
    const std::vector<Storage> storage = choose_storage<T>(grid_.inputs, medians ? 2 : 1, context);
    const double stored = 0.9 *
                          real(static_cast<size_t>(std::ranges::count(storage, Storage::whole))) /
                          real(inputs_);
    for (KernelSums& sums : sums_) sums.margins.resize(inputs_);
    const Context each = context.split(inputs_);
    context.for_each(inputs_, [&](size_t i, size_t) {
      grams_[i].emplace(*grid_.inputs[i], kernels_.front().product(), storage[i], each.step(0.9));
      for (size_t k = 0; k < kernels_.size(); ++k) {
        sums_[k].margins[i] = start_margins(*grams_[i], kernels_[k], each);
      }
    });
    return 1 - stored;
  }

  void sum_tile(const Tile& tile, T* scratch, double* partial, const Context& context) const {
    const auto mapped = [&](size_t k, size_t i) {
      return scratch + (k * inputs_ + i) * tile_stride();
    };
    const size_t length = tile.rows.size * tile.stride;
    T* values = mapped(kernels_.size(), 0);
    for (size_t i = 0; i < inputs_; ++i) {
      if (i > 0) context.checkpoint();
      enum { nothing, products, distances } held = nothing;
      // Distances overwrite the products, so the kernels that need those go first.
      for (const bool of_distances : {false, true}) {
        for (size_t k = 0; k < kernels_.size(); ++k) {
          if (kernels_[k].uses_distances() != of_distances) continue;
          const Margins& margins = sums_[k].margins[i];
          if (margins.state != State::computed) {
            std::fill_n(mapped(k, i), length, 0);
            continue;
          }
          if (held == nothing) grams_[i]->products(tile, values, values + tile_stride(), context);
          if (of_distances && held != distances)
            grams_[i]->to_squared_distances(tile, values, context);
          held = of_distances ? distances : products;
          double* row_sums = partial + margins_offset(k, i);
          simd::typed<T>().map_entries(values, tile.shape(), margins.map.entries, mapped(k, i),
                                       row_sums, row_sums + tiling_.side());
        }
      }
    }
    for (size_t k = 0; k < kernels_.size(); ++k) {
      pairs_.compute(mapped(k, 0), length, tile_stride(), partial + k * pairs_.size());
    }
  }

  void merge(const Tile& tile, const double* partial, Buffer<double>& totals) {
    const auto accumulate = simd::typed<double>().accumulate;
    accumulate(partial, totals.size(), totals.data());
    for (size_t k = 0; k < kernels_.size(); ++k) {
      for (size_t i = 0; i < inputs_; ++i) {
        Margins& margins = sums_[k].margins[i];
        if (margins.state != State::computed) continue;
        const double* row_sums = partial + margins_offset(k, i);
        accumulate(row_sums, tile.rows.size, &margins.row_sums[tile.rows.begin]);
        accumulate(row_sums + tiling_.side(), tile.columns.size,
                   &margins.row_sums[tile.columns.begin]);
      }
    }
  }

  const Grid& grid_;
  const std::vector<Kernel>& kernels_;
  size_t inputs_;
  std::vector<std::optional<Gram<T>>> grams_;
  PairProducts pairs_;
  Tiling tiling_;
  std::vector<KernelSums> sums_;
};

}  // namespace

template <class T>
std::vector<KernelSums> sums_from_tiles(const Grid& grid, const std::vector<Kernel>& kernels,
                                        const Context& context) {
  return TilePass<T>(grid, kernels, context).run(context);
}

template std::vector<KernelSums> sums_from_tiles<float>(const Grid&, const std::vector<Kernel>&,
                                                        const Context&);
template std::vector<KernelSums> sums_from_tiles<double>(const Grid&, const std::vector<Kernel>&,
                                                         const Context&);

}  // namespace similis
