// HSIC of kernel matrices that keep only the largest entries of each row.
#include <numeric>

#include "algorithms/best_lists.hpp"
#include "kernels/kernel_map.hpp"
#include "measures/family.hpp"
#include "representation/row_rounding.hpp"
#include "representation/tile_reader.hpp"

namespace similis {
namespace {

struct KeptEntry {
  double value;
  size_t index;
};

/// The kept entries, by row and again by column; each line is in the order of its indices.
struct SparseKernel {
  size_t kept = 0;
  double log_scale = 0;
  Buffer<KeptEntry> by_row;
  Buffer<KeptEntry> by_column;
  Buffer<size_t> column_starts;
  Buffer<double> shifts;  ///< each column's sum over k

  [[nodiscard]] std::span<const KeptEntry> row(size_t i) const { return {&by_row[i * kept], kept}; }
  [[nodiscard]] std::span<const KeptEntry> column(size_t j) const {
    return {by_column.data() + column_starts[j], column_starts[j + 1] - column_starts[j]};
  }
};

/// Fills a row with the kernel's values for its best keys, which are `sign` times products or
/// squared distances.
void keep(std::span<const Candidate<double>> best, double sign, const simd::EntryMap& map,
          std::span<KeptEntry> row) {
  alignas(64) std::array<double, kTileSide> values{};
  const Range all{0, best.size()};
  for (size_t piece = 0; piece < all.pieces(kTileSide); ++piece) {
    const Range part = all.piece(piece, kTileSide);
    for (size_t j = 0; j < part.size; ++j) values[j] = sign * best[part.begin + j].key;
    map_tile({{0, 1}, part, kTileSide, false}, map, values.data());
    for (size_t j = 0; j < part.size; ++j)
      row[part.begin + j] = {values[j], best[part.begin + j].index};
  }
  std::ranges::sort(row, {}, &KeptEntry::index);
}

struct Sparsify {
  Kernel kernel;
  size_t topk;

  [[nodiscard]] SparseKernel compute(const CachedMatrix& input, const Context& context) const {
    const size_t n = input.rows();
    SparseKernel sparse;
    sparse.kept = std::min(topk, n);
    context.require(2 * real(n) * real(sparse.kept * sizeof(KeptEntry)));
    keep_largest(input, sparse, context);
    sparse.shifts = {context.budget(), n, 0.0};
    sparse.column_starts = {context.budget(), n + 2, 0};
    for (const KeptEntry& entry : sparse.by_row) {
      sparse.shifts[entry.index] += entry.value / real(topk);
      ++sparse.column_starts[entry.index + 2];
    }
    // Counts sit two places late, so that filling the columns moves each start to where it belongs.
    std::partial_sum(sparse.column_starts.begin(), sparse.column_starts.end(),
                     sparse.column_starts.begin());
    sparse.by_column = {context.budget(), sparse.by_row.size()};
    for (size_t i = 0; i < n; ++i) {
      if (i % kTileSide == 0) context.checkpoint();
      for (const KeptEntry& entry : sparse.row(i)) {
        sparse.by_column[sparse.column_starts[entry.index + 1]++] = {entry.value, i};
      }
    }
    return sparse;
  }

  void keep_largest(const CachedMatrix& input, SparseKernel& sparse, const Context& outer) const {
    const Tiling tiling(input.rows(), kTileSide);
    const bool pack = outer.affords(2 * Gram<double>::bytes(input, Storage::packed));
    // From the first row, the distances between integers keep their ties.
    const RowProduct product =
        kernel.uses_distances() ? RowProduct{Origin::first_row} : kernel.product();
    const Gram<double> gram(input, product, pack ? Storage::packed : Storage::none, outer);
    const KernelMap map = plain_kernel_map(gram, kernel, outer);
    sparse.log_scale = map.log_scale;
    sparse.by_row = {outer.budget(), input.rows() * sparse.kept};
    const auto row = [&](size_t i) {
      return std::span(&sparse.by_row[i * sparse.kept], sparse.kept);
    };
    const Context context = outer.with_scratch(TileReader<double>::bytes_per_thread(gram, tiling));
    TileReader<double> reader(gram, tiling, kernel.uses_distances(), context);
    // Chosen before the kernel's curve, which could round distinct entries to one value.
    const double sign = kernel.uses_distances() ? -1 : 1;
    BestLists lists(input.rows(), sparse.kept,
                    rounding_of_rows(gram, kernel.uses_distances(), outer), outer);
    context.for_each(tiling.strips(), [&](size_t strip, size_t slot) {
      const Range rows = tiling.whole_tile(strip, 0).rows;
      for (size_t open = rows.size; open > 0;) {
        for (size_t across = 0; across < tiling.strips(); ++across) {
          context.checkpoint();
          const Tile tile = tiling.whole_tile(strip, across);
          for_each_entry(tile, reader.read(tile, slot), [&](size_t i, size_t j, double value) {
            lists.offer(i, {sign * value, static_cast<std::uint32_t>(j)});
          });
        }
        for (size_t i = rows.begin; i < rows.end(); ++i) {
          if (lists.is_closed(i)) continue;
          const BestLists::List list = lists.close(i);
          if (!lists.is_closed(i)) continue;
          keep(list.best_first, sign, map.entries, row(i));
          --open;
        }
      }
      context.advance(1 / real(tiling.strips()));
    });
  }

  bool operator==(const Sparsify&) const = default;
};

/// Σⱼ Aᵢⱼ Bⱼᵢ. Terms with a kept entry are centred before they are multiplied, or an offset would
/// cancel.
double row_times_column(const SparseKernel& a, const SparseKernel& b, size_t i,
                        double shift_total) {
  auto left = a.row(i);
  auto right = b.column(i);
  const size_t n = a.shifts.size();
  const auto next = [n](auto line) { return line.empty() ? n : line.front().index; };
  const auto take = [&](auto& line, size_t j) {
    if (next(line) != j) return 0.0;
    const double value = line.front().value;
    line = line.subspan(1);
    return value;
  };
  double total = 0;
  size_t unvisited = n;
  for (size_t j = 0; (j = std::min(next(left), next(right))) < n; --unvisited) {
    total += (take(left, j) - a.shifts[j]) * (take(right, j) - b.shifts[i]);
    shift_total -= a.shifts[j];
  }
  return unvisited == 0 ? total : total + shift_total * b.shifts[i];
}

double centred_diagonal(const SparseKernel& sparse, size_t i) {
  const auto row = sparse.row(i);
  const auto entry = std::ranges::lower_bound(row, i, {}, &KeptEntry::index);
  return (entry != row.end() && entry->index == i ? entry->value : 0) - sparse.shifts[i];
}

Kernel uncentred_kernel(const ParsedName& parsed) {
  const Kernel kernel = Kernel::read(parsed);
  return kernel.type == Kernel::Type::linear ? Kernel{Kernel::Type::uncentred} : kernel;
}

class SparseHsic final : public Measure {
 public:
  explicit SparseHsic(const ParsedName& parsed)
      : sparsify_{uncentred_kernel(parsed), parsed.integer("topk")},
        diagonal_only_(parsed.has("diagonal")) {}

  [[nodiscard]] unsigned revision() const override { return 1; }

  [[nodiscard]] bool accepts(Kind kind) const override { return sparsify_.kernel.accepts(kind); }

  void reduce(const CachedMatrix& input, const SharedWork& /*shared*/,
              const Context& context) const override {
    std::ignore = input.get(sparsify_, context);
  }

  [[nodiscard]] Score score(const Cell& cell, const Context& context) const override {
    const auto a = cell.x.get(sparsify_, context);
    const auto b = cell.y.get(sparsify_, context);
    const size_t n = cell.x.rows();
    const double shift_total = simd::loops().sum(a->shifts.data(), n);
    double total = 0;
    for (size_t i = 0; i < n; ++i) {
      if (i % kTileSide == 0) context.checkpoint();
      total += diagonal_only_ ? centred_diagonal(*a, i) * centred_diagonal(*b, i)
                              : row_times_column(*a, *b, i, shift_total);
    }
    const double divisor = real(sparsify_.topk - 1) * real(sparsify_.topk - 1);
    return {total / divisor * std::exp(a->log_scale + b->log_scale)};
  }

  [[nodiscard]] Needs needs() const override { return Needs::kernel; }

  [[nodiscard]] Cost cost(const PairShape& shape) const override {
    return shape.tiles(2 * std::min(shape.n, real(sparsify_.topk)) * sizeof(KeptEntry));
  }

 private:
  Sparsify sparsify_;
  bool diagonal_only_;
};

}  // namespace

Family sparse_hsic_family() {
  return {
      {.form =
           {"sparse_hsic",
            "HSIC of kernel matrices that keep only the largest entries of each row",
            {Kernel::token(),
             Token::integer(
                 "topk",
                 "the number k of entries kept in each row; of equal entries the earlier is kept")
                 .at_least(2)
                 .by_default("500")
                 .always_written(),
             Token::flag("diagonal",
                         "sum only the terms with i = j, as one package does by mistake")}},
       .formula = "Σᵢⱼ Aᵢⱼ Bⱼᵢ / (k − 1)², where A keeps the k largest entries of each row of the "
                  "uncentred K, and then loses from every entry its column's sum over k",
       .equations = {{R"(\frac{1}{(k - 1)^2} \sum_{i, j} A_{ij} B_{ji})",
                      "$A$ is made from $X$ as follows, and $B$ from $Y$ in the same way."},
                     {R"(A_{ij} = S_{ij} - \frac{1}{k} \sum_l S_{lj})",
                      "$S$ is the uncentred kernel matrix, with all but the $k$ largest entries of "
                      "each row set to 0."}},
       .notes =
           "Each sample keeps only its k largest kernel values. With k = n nothing is dropped, and "
           "it equals hsic-estimator=gretton. It costs O(n²p) time and O(nk) memory.",
       .source = "after Chen et al. (2021)",
       .examples = {"sparse_hsic-topk=5", "sparse_hsic-kernel=rbf-topk=8",
                    "sparse_hsic-kernel=max-diagonal"},
       .traits =
           [](const ParsedName& parsed) {
             return Traits{.invariances = uncentred_kernel(parsed).invariances()};
           }},
      construct<SparseHsic>};
}

}  // namespace similis
