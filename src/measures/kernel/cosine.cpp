// The cosine of two matrices, entry by entry.
#include "measures/family.hpp"
#include "measures/scoring.hpp"
#include "representation/scaled_reader.hpp"
#include "support/text.hpp"

namespace similis {
namespace {

enum class Entries { all, upper };

/// Writes a block densely, with zeros for unused entries and missing columns.
void read_entries(const BlockReader& reader, Entries entries, double scale, Block block,
                  double* out) {
  const auto [rows, columns] = block;
  const size_t present =
      std::min(columns.end(), std::max(reader.columns(), columns.begin)) - columns.begin;
  if (present > 0) reader.read({rows, {columns.begin, present}}, out, columns.size);
  for (size_t i = 0; i < rows.size; ++i, out += columns.size) {
    const size_t first_used = entries == Entries::upper ? rows.begin + i + 1 : 0;
    const size_t skipped = std::min(present, first_used - std::min(first_used, columns.begin));
    std::fill(out, out + skipped, 0);
    for (size_t j = skipped; j < present; ++j) out[j] *= scale;
    std::fill(out + present, out + columns.size, 0);
  }
}

/// Combines term(x's entries, y's entries, count) over all blocks, in a fixed order.
template <class Term, class Combine = std::plus<>>
double fold_entries(std::array<const CachedMatrix*, 2> inputs, std::array<double, 2> scales,
                    Entries entries, const Context& context, const Term& term,
                    const Combine& combine = {}) {
  const Range rows{0, inputs[0]->rows()};
  const Range columns{0, std::max(inputs[0]->columns(), inputs[1]->columns())};
  const size_t strips = columns.pieces(kBlockColumns);
  const size_t height = kBlockRows * kBlockColumns / std::min(kBlockColumns, columns.size);
  double total = 0;
  context.reduce<double>(
      rows.pieces(height) * strips, 1,
      [&](size_t task, double* part, size_t) {
        const Block block{rows.piece(task / strips, height),
                          columns.piece(task % strips, kBlockColumns)};
        alignas(64) std::array<std::array<double, kBlockRows * kBlockColumns>, 2> values;
        const size_t last = inputs[0] == inputs[1] ? 0 : 1;
        for (size_t k = 0; k <= last; ++k) {
          read_entries(*inputs[k]->reader(), entries, scales[k], block, values[k].data());
        }
        *part = term(values[0].data(), values[last].data(), block.rows.size * block.columns.size);
      },
      [&](size_t, const double* part) { total = combine(total, *part); });
  return total;
}

struct EntryNorm {
  double scale;
  double norm;  ///< of the scaled entries
};

struct MeasureEntries {
  Entries entries;
  [[nodiscard]] EntryNorm compute(const CachedMatrix& input, const Context& context) const {
    // From the entries in use: those above a narrow kernel's diagonal can be far smaller than it.
    const auto largest = [](const double* values, const double*, size_t count) {
      const auto [least, most] = std::minmax_element(values, values + count);
      return std::max(-*least, *most);
    };
    const double scale =
        unit_scale(entries == Entries::all ? input.get(SummariseColumns{}, context)->magnitude
                                           : fold_entries({&input, &input}, {1, 1}, entries,
                                                          context, largest, std::ranges::max));
    return {scale, std::sqrt(fold_entries({&input, &input}, {scale, scale}, entries, context,
                                          simd::typed<double>().dot))};
  }
  bool operator==(const MeasureEntries&) const = default;
};

class EntryCosine final : public Measure {
 public:
  explicit EntryCosine(const ParsedName& parsed)
      : entries_(parsed.choice<Entries>("entries")), scoring_(parsed) {}

  [[nodiscard]] Needs needs() const override {
    return entries_ == Entries::all ? Needs::covariance_and_means : Needs::rows;
  }

  [[nodiscard]] bool accepts(Kind /*kind*/) const override { return true; }

  void reduce(const CachedMatrix& input, const SharedWork& /*shared*/,
              const Context& context) const override {
    std::ignore = input.get(MeasureEntries{entries_}, context);
  }

  [[nodiscard]] Score score(const Cell& cell, const Context& context) const override {
    if (entries_ == Entries::all && cell.x.columns() != cell.y.columns()) {
      throw Undefined(concat("it pairs entries, but the widths are ", cell.x.columns(), " and ",
                             cell.y.columns()));
    }
    const EntryNorm x = *cell.x.get(MeasureEntries{entries_}, context);
    const EntryNorm y = *cell.y.get(MeasureEntries{entries_}, context);
    if (x.norm == 0 || y.norm == 0) {
      throw Undefined("the entries in use are all 0", x.norm == 0 ? &cell.x : &cell.y);
    }
    const auto sum = [&](const auto& term) {
      return fold_entries({&cell.x, &cell.y}, {x.scale, y.scale}, entries_, context, term);
    };
    Cosine cosine = Cosine::of(sum(simd::typed<double>().dot) / (x.norm * y.norm));
    if (cosine.needs_direct_gap()) {
      cosine = Cosine::from_gap(sum([&](const double* a, const double* b, size_t count) {
        return simd::loops().squared_difference(a, b, x.norm / y.norm, 1 / x.norm, count) / 2;
      }));
    }
    return {scoring_(cosine, x.norm / x.scale, y.norm / y.scale)};
  }

 private:
  Entries entries_;
  Scoring scoring_;
};

Traits entry_cosine_traits(const ParsedName& parsed) {
  const Scoring scoring(parsed);
  Traits traits = scoring.traits(-1);
  if (!scoring.is_euclidean()) traits.invariances = kScale;
  return traits;
}

}  // namespace

Family cosine_family() {
  return {
      {.form = {"cosine",
                "Cosine of two matrices, entry by entry, such as two kernels or two RDMs",
                {Token::choice("entries",
                               {{Entries::all, "all", "every entry; the widths must be equal"},
                                {Entries::upper, "upper",
                                 "the entries above the diagonal; the narrower "
                                 "input is padded with zeros"}})}},
       .scoring = {Scoring::token()},
       .formula = "s = ⟨X, Y⟩ / (‖X‖ ‖Y‖)",
       .equations = {{R"(s = \frac{\langle X, Y \rangle}{\lVert X \rVert \cdot \lVert Y \rVert})",
                      "Each matrix is read as one long vector, and $s$ is the cosine of the angle "
                      "between the two."}},
       .notes = "Nothing is centred. The sizes a and b are ‖X‖ and ‖Y‖, so distance=euclidean is "
                "‖X − Y‖. The cosine is undefined if either size is 0. It costs O(np) time.",
       .source = "",
       .aliases = {{"zero_diagonal-cosine", "cosine-entries=upper"}},
       .examples = {"cosine", "cosine-entries=upper-distance=angular", "cosine-distance=euclidean"},
       .traits = entry_cosine_traits},
      construct<EntryCosine>};
}

}  // namespace similis
