#include "measures/table.hpp"

#include <map>

#include "naming/resolve.hpp"
#include "representation/prep.hpp"

// One line for each family: `Family NAME_family()` is defined in its file.
// clang-format off
#define SIMILIS_FAMILIES(FAMILY)         \
  FAMILY(cka)                            \
  FAMILY(hsic)                           \
  FAMILY(distance_correlation)           \
  FAMILY(ensd)                           \
  FAMILY(euclidean)                      \
  FAMILY(cosine)                         \
  FAMILY(sparse_hsic)                    \
  FAMILY(procrustes)                     \
  FAMILY(shape_metric)                   \
  FAMILY(permutation_metric)             \
  FAMILY(wreath_procrustes)              \
  FAMILY(cca)                            \
  FAMILY(svcca)                          \
  FAMILY(pwcca)                          \
  FAMILY(aligned_cosine_similarity)      \
  FAMILY(gulp)                           \
  FAMILY(eigenspace_overlap_score)       \
  FAMILY(pls_svd)                        \
  FAMILY(rsa)                            \
  FAMILY(rsm_norm_difference)            \
  FAMILY(magnitude_difference)           \
  FAMILY(concentricity_difference)       \
  FAMILY(uniformity_difference)          \
  FAMILY(mutual_knn)                     \
  FAMILY(cycle_knn)                      \
  FAMILY(lcs_knn)                        \
  FAMILY(edit_distance_knn)              \
  FAMILY(jaccard_similarity)             \
  FAMILY(rank_similarity)                \
  FAMILY(second_order_cosine_similarity) \
  FAMILY(cknna)                          \
  FAMILY(imd)                            \
  FAMILY(linear_regression)              \
  FAMILY(ridge)                          \
  FAMILY(pls)                            \
  FAMILY(best_unit)                      \
  FAMILY(correlation)                    \
  FAMILY(hard_correlation_match)         \
  FAMILY(soft_correlation_match)         \
  FAMILY(soft_matching)                  \
  FAMILY(max_match)
// clang-format on

namespace similis {

#define SIMILIS_DECLARE_FAMILY(name) Family name##_family();
SIMILIS_FAMILIES(SIMILIS_DECLARE_FAMILY)

namespace {

std::vector<Family> build_table() {
#define SIMILIS_BUILD_FAMILY(name) name##_family(),
  std::vector<Family> table = {SIMILIS_FAMILIES(SIMILIS_BUILD_FAMILY)};
  for (Family& family : table) {
    std::vector<Token>& tokens = family.declaration.form.tokens;
    tokens = join_tokens({tokens, tokens_of_every_family(), family.declaration.scoring});
  }
  return table;
}

MeasurePtr build_measure(std::string_view name) {
  if (name == kEveryFamily) refuse("'all' stands for a list of measures, but one is needed here");
  std::vector<const Declaration*> declarations;
  for (const Family& family : family_table()) declarations.push_back(&family.declaration);
  const auto [position, parsed] = resolve_name(name, declarations);
  const Family& family = family_table()[position];
  const std::vector<size_t>& prep = parsed.positions("prep");
  Traits traits = family.declaration.traits(parsed);
  traits.invariances =
      invariances_with_prep(traits.invariances, prep) & traits.invariances_before_prep;
  return std::make_shared<NamedMeasure>(NamedMeasure{&family, parsed, parsed.canonical(), traits,
                                                     prep, parsed.has("reverse"),
                                                     family.make(parsed)});
}

}  // namespace

std::vector<Token> tokens_of_every_family() {
  return {prep_token(), Token::flag("reverse", "X and Y are swapped")};
}

const std::vector<Family>& family_table() {
  static const std::vector<Family> table = build_table();
  return table;
}

MeasurePtr find_measure(std::string_view name) {
  // Parsing takes longer than comparing two small matrices. A memo for each thread needs no lock.
  constexpr size_t kMostRemembered = 256;
  thread_local std::map<std::string, MeasurePtr, std::less<>> recent;
  if (const auto hit = recent.find(name); hit != recent.end()) return hit->second;
  if (recent.size() == kMostRemembered) recent.clear();
  return recent.emplace(name, build_measure(name)).first->second;
}

MeasurePtr try_measure(std::string_view name) {
  try {
    return find_measure(name);
  } catch (const std::invalid_argument&) {
    return nullptr;
  }
}

}  // namespace similis
