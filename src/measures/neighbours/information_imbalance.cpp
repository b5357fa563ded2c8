// Information imbalance: how far, in Y, the rows lie that are nearest in X.
#include "measures/each_input.hpp"
#include "measures/neighbours/neighbour_measure.hpp"

namespace similis {
namespace {

/// The Remoteness of all rows.
struct RemotenessTable {
  Buffer<double> keys;
  std::vector<Rounding> roundings;
};

struct TabulateRemoteness {
  static constexpr double kBytesPerEntry = sizeof(double);
  static constexpr bool kOfBoth = false;
  Nearness nearness;

  [[nodiscard]] RemotenessTable compute(const CachedMatrix& input, const Context& context) const {
    const Remoteness remoteness(input, nearness, context);
    const size_t n = input.rows();
    const size_t strips = divide_up(n, Remoteness::kStripRows);
    RemotenessTable table{{context.budget(), n * Remoteness::stride(n)}, {}};
    for (size_t i = 0; i < n; ++i) table.roundings.push_back(remoteness.rounding(i));
    context.for_each(strips, [&](size_t strip, size_t) {
      remoteness.read(strip, &table.keys[strip * Remoteness::kStripRows * Remoteness::stride(n)],
                      context);
      context.advance(1 / real(strips));
    });
    return table;
  }

  [[nodiscard]] static RemotenessTable reorder(
      const std::shared_ptr<const RemotenessTable>& original, const CachedMatrix& shuffled,
      const Context& context) {
    const Order& order = *shuffled.order();
    const size_t stride = Remoteness::stride(order.size());
    RemotenessTable table{{context.budget(), original->keys.size()}, {}};
    for (size_t i = 0; i < order.size(); ++i) {
      double* row = &table.keys[i * stride];
      simd::typed<double>().gather(&original->keys[order[i] * stride], order.data(), order.size(),
                                   row);
      std::fill(row + order.size(), row + stride, kInfinity);
      table.roundings.push_back(original->roundings[order[i]]);
    }
    return table;
  }

  bool operator==(const TabulateRemoteness&) const = default;
};

/// Sums over one row's neighbours in X.
struct RankSums {
  double ranks = 0;      ///< in Y, where of tied rows the lower index comes first
  double tie_gains = 0;  ///< by how much those are below the mean ranks of their ties
};

RankSums sum_ranks(std::span<const double> keys, const Rounding& rounding,
                   std::span<const std::uint32_t> neighbours, double* scratch) {
  RankSums sums;
  for (const std::uint32_t j : neighbours) {
    const double reach = rounding.at(keys[j]);
    const auto sift_first = [&](size_t rows) {
      return simd::typed<double>().sift(keys.data(), {1, rows, keys.size(), false}, keys[j] - reach,
                                        keys[j] + reach, scratch);
    };
    const simd::Sifted all = sift_first(keys.size());
    const size_t tied_before = all.inside > 1 ? sift_first(j).inside : 0;
    sums.ranks += real(all.below + tied_before + 1);
    sums.tie_gains += real(all.inside - 1) / 2 - real(tied_before);
  }
  return sums;
}

class InformationImbalance final : public Measure {
 public:
  explicit InformationImbalance(const ParsedName& parsed)
      : search_{parsed.choice<Nearness>("neighbors"), parsed.integer("topk")} {}

  [[nodiscard]] Needs needs() const override { return Needs::neighbours; }
  [[nodiscard]] bool accepts(Kind /*kind*/) const override { return true; }
  [[nodiscard]] bool reduces_y() const override { return false; }

  [[nodiscard]] Cost cost(const PairShape& shape) const override {
    const double k = real(search_.count) < shape.n ? real(search_.count) : 0;
    Cost cost = shape.tiles(std::max(20 * k, real(Remoteness::kStripRows * sizeof(double))));
    cost.operations += shape.n * shape.n * (shape.q / 2 + 8 * k);
    return cost;
  }

  void plan(SharedWork& shared) const override {
    shared.join<RowTables<TabulateRemoteness>>().want({search_.nearness});
  }

  void reduce(const CachedMatrix& input, const SharedWork& /*shared*/,
              const Context& context) const override {
    if (input.rows() > search_.count) std::ignore = input.get(search_, context);
  }

  [[nodiscard]] Score score(const Cell& cell, const Context& context) const override {
    constexpr double kNotableGain = 0.1;
    const size_t n = cell.x.rows();
    if (n <= search_.count) throw too_few_rows(search_.count + 1, n);
    const Buffer<RankSums> rows = sum_each_row(cell, context);
    const double unit = 2 / (real(n) * real(search_.count));
    RankSums total;
    std::vector<double> samples;
    for (const RankSums& row : rows) {
      total = {total.ranks + row.ranks, total.tie_gains + row.tie_gains};
      if (cell.wants_details()) samples.push_back(unit * row.ranks);
    }
    cell.show("samples", "the term of each row", samples);
    const double value = unit * total.ranks / real(n);
    if (!context.options().cautions || &cell.x == &cell.y || n < kRowsToJudgeTies ||
        unit * total.tie_gains / real(n) < kNotableGain)
      return {value};
    return {value,
            "many rows tie as neighbours, and both inputs then take the first of them, so even "
            "unrelated inputs seem to predict each other; test it with permutations, or use rsa"};
  }

 private:
  [[nodiscard]] Buffer<RankSums> sum_each_row(const Cell& cell, const Context& outer) const {
    const auto lists = cell.x.get(search_, outer);
    require_nearer_rows(cell.y, outer);
    const auto& tables = cell.shared.get<RowTables<TabulateRemoteness>>();
    const auto table =
        tables.are_cached() ? cell.y.get(TabulateRemoteness{search_.nearness}, outer) : nullptr;
    std::optional<Remoteness> streamed;
    if (!table) streamed.emplace(cell.y, search_.nearness, outer);
    const Range all{0, cell.x.rows()};
    const size_t stride = Remoteness::stride(all.size);
    const Context context = outer.with_scratch(table ? 0 : Remoteness::strip_bytes(all.size));
    Scratch<double> strips(context, table ? 0 : Remoteness::kStripRows * stride);
    Scratch<double> tied(context, stride);
    Buffer<RankSums> sums(context.budget(), all.size);
    context.for_each(all.pieces(Remoteness::kStripRows), [&](size_t strip, size_t slot) {
      const Range rows = all.piece(strip, Remoteness::kStripRows);
      if (streamed) streamed->read(strip, strips[slot], context);
      const double* keys = streamed ? strips[slot] : &table->keys[rows.begin * stride];
      for (size_t i = rows.begin; i < rows.end(); ++i, keys += stride) {
        if (search_.count > 16) context.checkpoint();
        sums[i] = sum_ranks({keys, stride}, streamed ? streamed->rounding(i) : table->roundings[i],
                            lists->of(i, search_.count), tied[slot]);
      }
      tables.advance(real(rows.size) / real(all.size));
    });
    return sums;
  }

  FindNeighbours search_;
};

}  // namespace

Family information_imbalance_family() {
  return {
      {.form = {"information_imbalance",
                "How far in Y the rows lie that are nearest in X",
                {topk_token("1", true), neighbors_token("euclidean")}},
       .formula = "2/n times the mean, over each row i and its k nearest rows j in X, of j's "
                  "rank among i's neighbours in Y",
       .equations =
           {{R"(\frac{2}{n^2 k} \sum_i \sum_{j \in A_i} r_{ij})",
             "$A_i$ holds the $k$ rows nearest to row $i$ in $X$. The rank $r_{ij}$ is the place "
             "of row $j$ among the neighbours of row $i$ in $Y$, and is 1 for the nearest."}},
       .notes =
           "A lower value means that X predicts Y better. The best is (k + 1)/n, unrelated inputs "
           "give about 1, and the worst is 2 − (k + 1)/n. Add reverse to learn how well Y predicts "
           "X. Of equally near rows the earlier comes first, and a precomputed RDM is used as it "
           "is. The score is undefined unless k < n, and also if all rows of an input are equal. "
           "It costs O(n²(p + q + k)) time and O(nk) memory.",
       .source = "Glielmo, Zeni, Cheng, Csányi and Laio (2022)",
       .examples = {"information_imbalance", "information_imbalance-topk=3-neighbors=cosine"},
       .traits =
           [](const ParsedName& parsed) {
             return Traits{.low = 0,
                           .high = 2,
                           .closer = Direction::lower,
                           .symmetric = false,
                           .invariances = invariances_of(parsed.choice<Nearness>("neighbors"))};
           }},
      construct<InformationImbalance>};
}

}  // namespace similis
