#include "measures/family_list.hpp"

#include <array>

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
  FAMILY(partial_rsa)                    \
  FAMILY(regression_rsa)                 \
  FAMILY(tsi)                            \
  FAMILY(qsi)                            \
  FAMILY(rtd_lite)                       \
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
  FAMILY(information_imbalance)          \
  FAMILY(imd)                            \
  FAMILY(linear_regression)              \
  FAMILY(ridge)                          \
  FAMILY(pls)                            \
  FAMILY(best_unit)                      \
  FAMILY(correlation)                    \
  FAMILY(hard_correlation_match)         \
  FAMILY(soft_correlation_match)         \
  FAMILY(soft_matching)                  \
  FAMILY(max_match)                      \
  FAMILY(gaussian_shape_metric)          \
  FAMILY(energy_shape_metric)            \
  FAMILY(dsa)                            \
  FAMILY(dsa_wasserstein)
// clang-format on

namespace similis {

#define SIMILIS_DECLARE_FAMILY(name) Family name##_family();
SIMILIS_FAMILIES(SIMILIS_DECLARE_FAMILY)

std::span<const FamilyFunction> family_list() {
#define SIMILIS_LIST_FAMILY(name) &name##_family,
  static constexpr std::array kFunctions = {SIMILIS_FAMILIES(SIMILIS_LIST_FAMILY)};
  return kFunctions;
}

}  // namespace similis
