// The families that compare, for each row, its two lists of neighbours and nothing else.
#include <cmath>
#include <numeric>

#include "measures/neighbours/neighbour_measure.hpp"

namespace similis {
namespace {

/// One row's lists: A in X, and B in Y.
struct ListPair {
  size_t row;
  const Neighbours& x;
  std::span<const std::uint32_t> a;
  std::span<const std::uint32_t> b;
  const ListPositions& in_a;
  std::vector<size_t>& scratch;

  [[nodiscard]] double shared() const {
    return static_cast<double>(
        std::ranges::count_if(b, [&](std::uint32_t j) { return in_a.of(j) > 0; }));
  }
};

double mutual_term(const ListPair& lists) { return lists.shared() / real(lists.a.size()); }

double jaccard_term(const ListPair& lists) {
  const double shared = lists.shared();
  return shared / (2 * real(lists.a.size()) - shared);
}

double cycle_term(const ListPair& lists) {
  const auto leads_back = [&](std::uint32_t j) {
    return std::ranges::count(lists.x.of(j, lists.a.size()), lists.row) > 0;
  };
  return std::ranges::any_of(lists.b, leads_back) ? 1 : 0;
}

/// No row is listed twice, so this is the longest increasing run of B's positions in A.
double subsequence_term(const ListPair& lists) {
  std::vector<size_t>& ends = lists.scratch;
  ends.clear();
  for (const std::uint32_t j : lists.b) {
    const size_t position = lists.in_a.of(j);
    if (position == 0) continue;
    const auto place = std::ranges::lower_bound(ends, position);
    if (place == ends.end()) {
      ends.push_back(position);
    } else {
      *place = position;
    }
  }
  return real(ends.size());
}

double edit_term(const ListPair& lists) {
  const size_t k = lists.a.size();
  std::vector<size_t>& edits = lists.scratch;
  edits.resize(k + 1);
  std::iota(edits.begin(), edits.end(), 0);
  for (size_t i = 0; i < k; ++i) {
    size_t diagonal = edits[0]++;
    for (size_t j = 0; j < k; ++j) {
      const size_t replaced = diagonal + (lists.a[i] == lists.b[j] ? 0 : 1);
      diagonal = edits[j + 1];
      edits[j + 1] = std::min({replaced, edits[j] + 1, diagonal + 1});
    }
  }
  return 1 - real(edits[k]) / real(k);
}

double rank_term(const ListPair& lists) {
  double total = 0;
  double harmonic = 0;
  double shared = 0;
  for (size_t i = 0; i < lists.b.size(); ++i) {
    const double r = real(lists.in_a.of(lists.b[i]));
    const double s = real(i + 1);
    if (r == 0) continue;
    total += 2 / ((1 + std::abs(r - s)) * (r + s));
    harmonic += 1 / ++shared;
  }
  return shared > 0 ? total / harmonic : 0;
}

using ListTerm = double (*)(const ListPair&);

class ListOverlap final : public NeighbourMeasure {
 public:
  ListOverlap(const ParsedName& parsed, ListTerm term)
      : NeighbourMeasure(parsed, parsed.choice<Nearness>("neighbors")), term_(term) {}

  [[nodiscard]] bool accepts(Kind /*kind*/) const override { return true; }

  [[nodiscard]] Score score(const Cell& cell, const Context& context) const override {
    const auto x = neighbours(cell.x, cell.shared, context);
    const auto y = neighbours(cell.y, cell.shared, context);
    const auto fill = [&](Range rows, double* terms) {
      ListPositions positions(k());
      std::vector<size_t> scratch;
      for (size_t i = rows.begin; i < rows.end(); ++i) {
        positions.assign(x->of(i, k()));
        *terms++ = term_({i, *x, x->of(i, k()), y->of(i, k()), positions, scratch});
      }
    };
    return checked_for_ties(mean_over_rows(cell, fill, context), cell, context);
  }

 private:
  ListTerm term_;
};

/// The two surveys that these families come from differ in their defaults.
enum class Survey { huh, klabunde };

template <ListTerm kTerm>
Family list_family(const std::string& word, const char* summary, const char* term,
                   const Equation& typeset_term, const char* notes, Survey survey) {
  const bool is_huh = survey == Survey::huh;
  return {
      {.form = {word,
                summary,
                {topk_token("10", is_huh), neighbors_token(is_huh ? "inner_product" : "cosine")}},
       .formula = concat("the mean over i of ", term,
                         ", with Aᵢ and Bᵢ the k rows nearest to row i in X and in Y"),
       .equations = {{R"(\frac{1}{n} \sum_i t_i)",
                      "The term $t_i$ of row $i$ compares two lists: $A_i$, the $k$ rows nearest "
                      "to it in $X$, and $B_i$, those nearest to it in $Y$."},
                     typeset_term},
       .notes = notes,
       .source = is_huh ? "Huh, Cheung, Wang and Isola (2024)"
                        : "surveyed by Klabunde, Schumacher, Strohmaier and Lemmerich (2023)",
       .examples = {word, word + "-topk=3-neighbors=euclidean"},
       .traits =
           [](const ParsedName& parsed) {
             return Traits{.low = 0,
                           .high = kTerm == subsequence_term ? parsed.number("topk") : 1,
                           .symmetric = kTerm != cycle_term,
                           .invariances = invariances_of(parsed.choice<Nearness>("neighbors"))};
           }},
      [](const ParsedName& parsed) -> std::unique_ptr<Measure> {
        return std::make_unique<ListOverlap>(parsed, kTerm);
      }};
}

}  // namespace

Family mutual_knn_family() {
  return list_family<mutual_term>(
      "mutual_knn", "Share of nearest neighbours that the inputs agree on", "|Aᵢ ∩ Bᵢ|/k",
      {R"(t_i = \frac{\lvert A_i \cap B_i \rvert}{k})",
       "This is the share of the neighbours that are in both lists."},
      "Unrelated inputs score about k/(n − 1). The paper first scales rows to length 1, which is "
      "prep=unit_rows. A precomputed RDM is used as it is, whatever neighbors= says. In every "
      "family that uses neighbours, a row is never its own neighbour, and of equally near rows the "
      "earlier comes first. Their scores are undefined if all rows of an input are equal. One "
      "search for the neighbours, in O(n²p) time and O(nk) memory, serves all these families.",
      Survey::huh);
}

Family cycle_knn_family() {
  return list_family<cycle_term>(
      "cycle_knn", "Share of rows that are a neighbour in X of one of their neighbours in Y",
      "1 if i ∈ Aⱼ for some j ∈ Bᵢ, else 0",
      {R"(t_i = \max_{j \in B_i} [i \in A_j])",
       "The bracket is 1 if row $i$ is in the list $A_j$, and 0 otherwise."},
      "Identical inputs can score far below 1, since a row need not be a neighbour of its own "
      "neighbours. Neighbours are found as in mutual_knn.",
      Survey::huh);
}

Family lcs_knn_family() {
  return list_family<subsequence_term>(
      "lcs_knn", "Longest common subsequence of the lists of neighbours",
      "the length of the longest common subsequence of Aᵢ and Bᵢ",
      {R"(t_i = \mathrm{LCS}(A_i, B_i))",
       "LCS is the largest number of rows that come in the same order in both lists, which run "
       "from the nearest to the furthest."},
      "The score runs from 0 to k, not to 1. Neighbours are found as in mutual_knn.", Survey::huh);
}

Family edit_distance_knn_family() {
  return list_family<edit_term>(
      "edit_distance_knn", "One minus the edit distance between the lists of neighbours",
      "1 − Levenshtein(Aᵢ, Bᵢ)/k",
      {R"(t_i = 1 - \frac{\mathrm{edit}(A_i, B_i)}{k})",
       "The edit distance, or Levenshtein distance, is the least number of insertions, deletions "
       "and replacements that turn one list into the other."},
      "Despite its name it is a similarity: higher is closer. Neighbours are found as in "
      "mutual_knn, and each pair then costs O(nk²) time.",
      Survey::huh);
}

Family jaccard_similarity_family() {
  return list_family<jaccard_term>(
      "jaccard_similarity", "Jaccard index of the sets of neighbours", "|Aᵢ ∩ Bᵢ| / |Aᵢ ∪ Bᵢ|",
      {R"(t_i = \frac{\lvert A_i \cap B_i \rvert}{\lvert A_i \cup B_i \rvert})",
       "This is the number of rows in both lists, over the number in either."},
      "Neighbours are found as in mutual_knn, but by cosine unless neighbors= says otherwise.",
      Survey::klabunde);
}

Family rank_similarity_family() {
  return list_family<rank_term>(
      "rank_similarity", "Agreement in the ranks of shared neighbours",
      "Σ 2/((1 + |r − s|)(r + s)) / (1 + ½ + … + 1/c)",
      {R"(t_i = \frac{1}{h} \sum_j \frac{2}{(1 + \lvert r_j - s_j \rvert)(r_j + s_j)})",
       R"($j$ runs over the $c$ rows that are in both lists, at the places $r_j$ )"
       R"(and $s_j$. The divisor is $h = 1 + 1/2 + \ldots + 1/c$.)"},
      "The sum is over the c neighbours that are in both lists. r and s are a neighbour's places "
      "in the two lists, counted from 1, so near neighbours count most. A row with no shared "
      "neighbour counts 0. Neighbours are found as in mutual_knn, but by cosine unless neighbors= "
      "says otherwise.",
      Survey::klabunde);
}

}  // namespace similis
