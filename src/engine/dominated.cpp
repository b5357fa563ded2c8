#include "engine/dominated.hpp"

#include "representation/dominance.hpp"
#include "representation/prep.hpp"

namespace similis {
namespace {

bool decide_score(const Outliers& outliers, RowWeight weight) {
  return outliers.variance_share >= 0.5 ||
         (weight == RowWeight::kernel && outliers.kernel_share >= 0.75);
}

/// Such as "rows 0, 32, 64, 96, 128 and 7 more (counted from 0) hold 93% of the variance".
std::string spell_outliers(const Outliers& outliers, std::string_view noun) {
  constexpr size_t kMostNamed = 5;
  const size_t count = outliers.positions.size();
  std::vector<std::string> named;
  for (size_t k = 0; k < std::min(count, kMostNamed); ++k)
    named.push_back(concat(outliers.positions[k]));
  return concat(noun, count == 1 ? " " : "s ", join(named, ", "),
                count > kMostNamed ? concat(" and ", count - kMostNamed, " more") : "",
                " (counted from 0) ", count == 1 ? "holds " : "hold ",
                static_cast<int>(100 * outliers.variance_share), "% of the variance");
}

std::vector<std::string> dominance_texts(const Dominance& found, const NamedMeasure& named) {
  if (named.is_function()) return {};  // nothing is known of how it weighs them
  const RowWeight weight = named.measure->row_weight();
  const bool turned = transposes(named.prep);
  std::vector<std::string> texts;
  if (weight != RowWeight::bounded && decide_score(found.rows, weight)) {
    texts.push_back(concat(spell_outliers(found.rows, turned ? "feature" : "row"),
                           ", so the score says little about the others; compare without them too",
                           turned ? "" : ", or use ranks or neighbours"));
  }
  if ((named.traits.invariances & kColumnScales) == 0 && decide_score(found.features, weight)) {
    texts.push_back(concat(spell_outliers(found.features, turned ? "row" : "feature"),
                           found.rows.positions.empty() ? "" : " without the outlying rows",
                           ", so the score says little about the others; compare without them too",
                           turned ? "" : ", or standardise with prep=zscore"));
  }
  return texts;
}

/// The cells in which an input takes part, and whose score is defined.
std::vector<std::uint32_t> defined_cells_of(size_t input, const Layout& layout,
                                            const double* values) {
  const size_t width = layout.columns().size();
  std::vector<size_t> own_columns;
  for (size_t column = 0; column < width; ++column) {
    if (layout.input_of_column(column) == input) own_columns.push_back(column);
  }
  std::vector<std::uint32_t> cells;
  for (size_t row = 0; row < layout.rows().size(); ++row) {
    const bool is_own = layout.input_of_row(row) == input;
    for (size_t k = 0; k < (is_own ? width : own_columns.size()); ++k) {
      const size_t cell = row * width + (is_own ? k : own_columns[k]);
      if (!std::isnan(values[cell])) cells.push_back(static_cast<std::uint32_t>(cell));
    }
  }
  return cells;
}

}  // namespace

void caution_of_dominance(const std::vector<CachedMatrixPtr>& prepared, const Layout& layout,
                          const Measures& measures, const std::vector<size_t>& members,
                          const Scores& scores, CauseTable& causes, const Context& context) {
  const Context unreported = context.step(0);
  const size_t cells = scores.rows.size() * scores.columns.size();
  for (size_t input = 0; input < prepared.size(); ++input) {
    const auto found = find_dominance(*prepared[input], unreported);
    if (!found) continue;
    for (const size_t m : members) {
      for (const std::string& text : dominance_texts(*found, *measures[m])) {
        const auto own = defined_cells_of(input, layout, &scores.values[m * cells]);
        if (own.empty()) continue;
        std::vector<std::uint32_t>& all =
            causes.cells_of(m, RemarkKind::dominated, concat(layout.name(input), ": ", text));
        all.insert(all.end(), own.begin(), own.end());
      }
    }
  }
}

}  // namespace similis
