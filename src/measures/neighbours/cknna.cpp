// Unbiased CKA, restricted to the pairs of rows that are neighbours.
#include <cmath>

#include "measures/neighbours/neighbour_measure.hpp"

namespace similis {
namespace {

/// The kernel's entries at each row's first k neighbours, with the lists in ascending order of
/// index.
struct NeighbourKernel {
  struct Entry {
    std::uint32_t column;
    double value;
  };

  [[nodiscard]] std::span<const Entry> row(size_t i) const { return {&entries[i * k], k}; }

  /// Null where j is no neighbour of i.
  [[nodiscard]] const Entry* find(size_t i, size_t j) const {
    const auto place = std::ranges::lower_bound(row(i), j, {}, &Entry::column);
    return place != row(i).end() && place->column == j ? &*place : nullptr;
  }

  Buffer<Entry> entries;
  size_t k;
};

struct MaskKernel {
  size_t k;
  const Neighbours* neighbours;  ///< used only while computing

  [[nodiscard]] NeighbourKernel compute(const CachedMatrix& input, const Context& context) const {
    constexpr size_t kRowsPerTask = 256;
    NeighbourKernel kernel{{context.budget(), input.rows() * k}, k};
    const Range all{0, input.rows()};
    context.for_each(all.pieces(kRowsPerTask), [&](size_t piece, size_t) {
      RowProducts products(input, context);
      const Range rows = all.piece(piece, kRowsPerTask);
      for (size_t i = rows.begin; i < rows.end(); ++i) {
        const std::span<NeighbourKernel::Entry> entries(&kernel.entries[i * k], k);
        products.select(i);
        std::ranges::transform(neighbours->of(i, k), entries.begin(), [&](std::uint32_t j) {
          return NeighbourKernel::Entry{j, products.with(j)};
        });
        std::ranges::sort(entries, {}, &NeighbourKernel::Entry::column);
      }
    });
    return kernel;
  }
  bool operator==(const MaskKernel& other) const { return k == other.k; }
};

struct MaskedHsic {
  double value;  ///< times n(n − 3)
  double size;   ///< of its terms
};

/// h(P, R), with P from x and R from y, both on the pairs that are neighbours in both.
MaskedHsic masked_hsic(const NeighbourKernel& x, const NeighbourKernel& y, size_t rows,
                       const Context& context) {
  std::vector<double> p_columns(rows);
  std::vector<double> r_rows(rows);
  double trace = 0;
  for (size_t i = 0; i < rows; ++i) {
    if (i % 1024 == 0) context.checkpoint();
    for (const auto& [j, p] : x.row(i)) {
      const NeighbourKernel::Entry* r = y.find(i, j);
      if (r == nullptr) continue;
      p_columns[j] += p;
      r_rows[i] += r->value;
      if (x.find(j, i) != nullptr && y.find(j, i) != nullptr) trace += p * r->value;
    }
  }
  const double n = real(rows);
  const double totals = sum_of(p_columns) * sum_of(r_rows) / ((n - 1) * (n - 2));
  const double margins = 2 * dot(p_columns, r_rows) / (n - 2);
  return {trace + totals - margins, std::abs(trace) + std::abs(totals) + std::abs(margins)};
}

struct OwnMaskedHsic {
  size_t k;
  const NeighbourKernel* kernel;  ///< used only while computing

  [[nodiscard]] double compute(const CachedMatrix& input, const Context& context) const {
    const MaskedHsic own = masked_hsic(*kernel, *kernel, input.rows(), context);
    if (own.value > 1e-13 * own.size) return own.value;
    throw Undefined(
        "its HSIC with itself, on its neighbours, is not positive, so the score cannot be "
        "normalised; try a larger topk=, or mutual_knn",
        &input);
  }
  bool operator==(const OwnMaskedHsic& other) const { return k == other.k; }
};

class Cknna final : public NeighbourMeasure {
 public:
  explicit Cknna(const ParsedName& parsed) : NeighbourMeasure(parsed, Nearness::inner_product) {}

  [[nodiscard]] Score score(const Cell& cell, const Context& context) const override {
    if (cell.x.rows() < 4) throw too_few_rows(4, cell.x.rows());
    const auto x =
        cell.x.get(MaskKernel{k(), neighbours(cell.x, cell.shared, context).get()}, context);
    const auto y =
        cell.y.get(MaskKernel{k(), neighbours(cell.y, cell.shared, context).get()}, context);
    const double x_own = *cell.x.get(OwnMaskedHsic{k(), x.get()}, context);
    const double y_own = *cell.y.get(OwnMaskedHsic{k(), y.get()}, context);
    const double hsic = masked_hsic(*x, *y, cell.x.rows(), context).value;
    return checked_for_ties(hsic / std::sqrt(x_own * y_own), cell, context);
  }
};

}  // namespace

Family cknna_family() {
  return {
      {.form = {"cknna",
                "Unbiased CKA on the pairs of rows that are nearest neighbours",
                {topk_token("10", true, 2)}},
       .formula = "h(M∘N∘K, M∘N∘L) / √(h(M∘K, M∘K) h(N∘L, N∘L)), with K = XXᵀ, L = YYᵀ, M and "
                  "N their masks of neighbours, and h Song's HSIC",
       .equations = {{R"(\frac{h(M \circ N \circ K, M \circ N \circ L)}{\sqrt{h(M \circ K, M )"
                      R"(\circ K) \cdot h(N \circ L, N \circ L)}})",
                      R"($K = X X^\top$ and $L = Y Y^\top$, and $\circ$ multiplies entry by )"
                      "entry. Entry $(i, j)$ of $M$ is 1 if row $j$ is among the $k$ nearest "
                      "to row $i$ in $X$, and 0 otherwise. $N$ is the same for $Y$. The "
                      "function $h$ is Song's unbiased HSIC."}},
       .notes = "It follows the authors' software: neighbours are those of largest inner product, "
                "the masks are not symmetric, and h pairs entry (i, j) with (j, i). It is 1 for "
                "identical inputs, but can exceed 1 for others. With k = n − 1 every row is a "
                "neighbour, and it equals cka-hsic=song. It is undefined unless both factors under "
                "the root are positive. Neighbours are found as in mutual_knn.",
       .source = "Huh, Cheung, Wang and Isola (2024)",
       .examples = {"cknna"},
       .traits =
           [](const ParsedName&) {
             return Traits{.symmetric = false,
                           .invariances = invariances_of(Nearness::inner_product)};
           }},
      construct<Cknna>};
}

}  // namespace similis
