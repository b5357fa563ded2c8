#include "engine/input_cautions.hpp"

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

/// Judged by its diagonal and its first row and column, which costs next to nothing.
bool looks_like_rdm(const CachedMatrix& input) {
  const size_t n = input.rows();
  if (input.kind() == Kind::rdm || n != input.columns() || n < 3) return false;
  const auto entry = [&](size_t i, size_t j) {
    double value = 0;
    input.reader()->read({{i, 1}, {j, 1}}, &value, 1);
    return value;
  };
  bool has_distance = false;
  for (size_t i = 0; i < n; ++i) {
    if (entry(i, i) != 0 || std::abs(entry(0, i) - entry(i, 0)) > 1e-5 * entry(0, i)) return false;
    has_distance = has_distance || entry(0, i) > 0;
  }
  return has_distance;
}

std::string mistaken_rdm_text(Kind kind) {
  return concat("it looks like an RDM, being square with zeros on its diagonal, but is read as ",
                kind == Kind::kernel ? "a kernel" : "samples × features",
                "; if it holds distances, give it as a precomputed RDM");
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

void caution_of_inputs(const std::vector<CachedMatrixPtr>& prepared, const Layout& layout,
                       const Measures& measures, const std::vector<size_t>& members,
                       const Scores& scores, CauseTable& causes, const Context& context) {
  const Context unreported = context.step(0);
  const size_t cells = scores.rows.size() * scores.columns.size();
  for (size_t input = 0; input < prepared.size(); ++input) {
    const auto caution = [&](size_t m, RemarkKind kind, const std::string& text) {
      const auto own = defined_cells_of(input, layout, &scores.values[m * cells]);
      if (own.empty()) return;
      std::vector<std::uint32_t>& all =
          causes.cells_of(m, kind, concat(layout.name(input), ": ", text));
      all.insert(all.end(), own.begin(), own.end());
    };
    if (const CachedMatrix& given = *layout.inputs()[input]; looks_like_rdm(given)) {
      for (const size_t m : members)
        caution(m, RemarkKind::caution, mistaken_rdm_text(given.kind()));
    }
    const auto found = find_dominance(*prepared[input], unreported);
    if (!found) continue;
    for (const size_t m : members) {
      for (const std::string& text : dominance_texts(*found, *measures[m]))
        caution(m, RemarkKind::dominated, text);
    }
  }
}

}  // namespace similis
