// The triplet and quadruplet similarity indices: how often two RDMs order two distances alike.
#include "measures/each_input.hpp"
#include "measures/family.hpp"
#include "measures/geometry/ranked_rdm.hpp"
#include "measures/geometry/row_orders.hpp"
#include "rdm/condensed.hpp"

namespace similis {
namespace {

/// For each row, the pairs of its distances to other rows.
struct CountTriplets {
  RdmChoice choice;

  [[nodiscard]] Buffer<PairCounts> compute(const Cell& cell, const Context& outer) const {
    const auto& tables = cell.shared.get<RowTables<OrderRows>>();
    const Range all{0, cell.x.rows()};
    Buffer<PairCounts> counts(outer.budget(), all.size);
    if (tables.are_cached()) {
      const auto x = cell.x.get(OrderRows{choice}, outer);
      const auto y = cell.y.get(OrderRows{choice}, outer);
      outer.for_each(all.pieces(Remoteness::kStripRows), [&](size_t strip, size_t) {
        const Range rows = all.piece(strip, Remoteness::kStripRows);
        for (size_t i = rows.begin; i < rows.end(); ++i)
          counts[i] = count_concordance((*x)[i], (*y)[i], outer);
      });
      return counts;
    }
    const RowOrderer x(choice, cell.x, outer.split(2));
    const RowOrderer y(choice, cell.y, outer.split(2));
    const Context context = outer.with_scratch(2 * Remoteness::strip_bytes(all.size));
    context.for_each(all.pieces(Remoteness::kStripRows), [&](size_t strip, size_t) {
      const Range rows = all.piece(strip, Remoteness::kStripRows);
      std::vector<Ordering> orders(2 * rows.size);
      x.order(strip, orders.data(), context);
      y.order(strip, &orders[rows.size], context);
      for (size_t i = 0; i < rows.size; ++i)
        counts[rows.begin + i] = count_concordance(orders[i], orders[rows.size + i], context);
      tables.advance(real(rows.size) / real(all.size));
    });
    return counts;
  }
  bool operator==(const CountTriplets&) const = default;
};

/// In the order of the detail "shares": the first two agree.
std::array<std::int64_t, 4> kinds_of(const PairCounts& counts) {
  return {counts.concordant, counts.tied_in_both, counts.discordant, counts.tied_in_one};
}

template <bool kQuadruplets>
class OrdinalIndex final : public Measure {
 public:
  explicit OrdinalIndex(const ParsedName& parsed) : choice_(RdmChoice::read(parsed)) {
    // The squares have the same order, and say how far they are rounded.
    if (choice_.type == RdmChoice::Type::euclidean)
      choice_.type = RdmChoice::Type::squared_euclidean;
  }

  [[nodiscard]] bool accepts(Kind kind) const override { return choice_.accepts(kind); }

  [[nodiscard]] Cost cost(const PairShape& shape) const override {
    if (kQuadruplets) return shape.whole_rdms(RdmRanking::kBytesPerEntry);
    const Cost whole = shape.whole_rdms(3 * sizeof(double));
    if (!choice_.has_embedding()) return whole;
    return {"strips of the RDMs' rows", 2 * Remoteness::strip_bytes(static_cast<size_t>(shape.n)),
            2 * whole.operations};
  }

  void plan(SharedWork& shared) const override {
    if (kQuadruplets) shared.join<RdmRanking>().want(OrderRdm{choice_});
    shared.join<RowTables<OrderRows>>().want({choice_});
  }

  [[nodiscard]] Score score(const Cell& cell, const Context& context) const override {
    constexpr size_t kLeastRows = kQuadruplets ? 4 : 3;
    const size_t n = cell.x.rows();
    if (n < kLeastRows) throw too_few_rows(kLeastRows, n);
    const auto triplets = cell.get(CountTriplets{choice_}, context);
    std::array<std::int64_t, 4> kinds{};
    if (kQuadruplets) {
      const auto x = cell.x.get(OrderRdm{choice_}, context);
      kinds = kinds_of(count_concordance(*x, *cell.y.get(OrderRdm{choice_}, context), context));
    } else if (cell.wants_details()) {
      std::vector<double> samples;
      for (const PairCounts& row : *triplets)
        samples.push_back(static_cast<double>(row.concordant + row.tied_in_both) /
                          real(rdm::count_pairs(n - 1)));
      cell.show("samples", "the term of each row", samples);
    }
    // Two distances that share a row are a triplet, and all other pairs of them are quadruplets.
    for (const PairCounts& row : *triplets) {
      for (size_t k = 0; k < kinds.size(); ++k)
        kinds[k] += kQuadruplets ? -kinds_of(row)[k] : kinds_of(row)[k];
    }
    const auto share = [all = kinds[0] + kinds[1] + kinds[2] + kinds[3]](std::int64_t count) {
      return std::clamp(static_cast<double>(count) / static_cast<double>(all), 0.0, 1.0);
    };
    cell.show("shares",
              "the shares of the comparisons that have the same order, tie in both inputs, have "
              "opposite orders, and tie in only one",
              std::array{share(kinds[0]), share(kinds[1]), share(kinds[2]), share(kinds[3])});
    return {share(kinds[0] + kinds[1])};
  }

 private:
  RdmChoice choice_;
};

/// RDMs that are increasing maps of each other become one.
void normalise_ordinal(ParsedName& parsed) {
  RdmChoice::normalise(parsed);
  const RdmChoice::Type type = RdmChoice::read(parsed).type;
  if (type == RdmChoice::Type::squared_euclidean || type == RdmChoice::Type::gaussian ||
      type == RdmChoice::Type::squared_euclidean_normalized)
    parsed.reset("rdm");
}

Form ordinal_form(const char* word, const char* meaning) {
  return {word, meaning, {RdmChoice::token().by_default("euclidean")}, normalise_ordinal};
}

Traits ordinal_traits(const ParsedName& parsed) {
  return {.low = 0, .high = 1, .invariances = RdmChoice::read(parsed).invariances_of_direction()};
}

}  // namespace

Family tsi_family() {
  return {{.form = ordinal_form("tsi",
                                "Triplet similarity index: how often both inputs agree on which of "
                                "two rows is nearer to a third"),
           .formula = "the share of distinct (i, j, k) with sign(Dᵢⱼ − Dᵢₖ) = sign(Eᵢⱼ − Eᵢₖ), "
                      "where D and E are the RDMs of X and Y",
           .equations = {{R"(\mathrm{sign}(D_{ij} - D_{ik}) = \mathrm{sign}(E_{ij} - E_{ik}))",
                          "The value is the share of the triplets of distinct rows $i$, $j$ and "
                          "$k$ for which this holds. $D$ and $E$ are the RDMs of $X$ and $Y$."}},
           .notes = "Unrelated inputs score about ½ if no distances tie. A tie in one input agrees "
                    "only with a tie in the other. A precomputed RDM is used as it is, whatever "
                    "rdm= says. It needs at least 3 rows. It costs O(n²(p + log n)) time and, "
                    "except with the poisson RDM, O(n) memory.",
           .source = "Soares et al. (2026)",
           .examples = {"tsi", "tsi-rdm=correlation"},
           .traits = ordinal_traits},
          construct<OrdinalIndex<false>>};
}

Family qsi_family() {
  return {
      {.form = ordinal_form("qsi",
                            "Quadruplet similarity index: how often both inputs agree on which "
                            "of two pairs of rows is nearer"),
       .formula = "the share of distinct (i, j, k, l) with sign(Dᵢⱼ − Dₖₗ) = sign(Eᵢⱼ − Eₖₗ), "
                  "where D and E are the RDMs of X and Y",
       .equations = {{R"(\mathrm{sign}(D_{ij} - D_{kl}) = \mathrm{sign}(E_{ij} - E_{kl}))",
                      "The value is the share of the quadruplets of distinct rows $i$, $j$, $k$ "
                      "and $l$ for which this holds. $D$ and $E$ are the RDMs of $X$ and $Y$."}},
       .notes = "Unrelated inputs score about ½ if no distances tie. A tie in one input agrees "
                "only with a tie in the other. With many rows and no ties, the score is near (1 + "
                "τ)/2, where τ is Kendall's correlation of the two RDMs. A precomputed RDM is used "
                "as it is, whatever rdm= says. It needs at least 4 rows, and costs O(n²(p + log "
                "n)) time and O(n²) memory.",
       .source = "Soares et al. (2026)",
       .examples = {"qsi", "qsi-rdm=cosine"},
       .traits = ordinal_traits},
      construct<OrdinalIndex<true>>};
}

}  // namespace similis
