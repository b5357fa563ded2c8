"""Representational dissimilarity matrices: holding, estimating, transforming and comparing them."""

import sys

from similis.rsa.rdm import _compare, _transform, calc, calc_unbalanced, combine, pairs, rdms
from similis.rsa.rdm._compare import (
    compare,
    compare_bures_metric,
    compare_bures_similarity,
    compare_correlation,
    compare_correlation_cov_weighted,
    compare_cosine,
    compare_cosine_cov_weighted,
    compare_kendall_tau,
    compare_kendall_tau_a,
    compare_neg_riemannian_distance,
    compare_rho_a,
    compare_spearman,
)
from similis.rsa.rdm._regression import Regression, partition_variance, regress
from similis.rsa.rdm._transform import (
    geodesic_transform,
    geotopological_transform,
    minmax_transform,
    positive_transform,
    rank_transform,
    sqrt_transform,
    transform,
)
from similis.rsa.rdm.calc import (
    calc_rdm,
    calc_rdm_correlation,
    calc_rdm_crossnobis,
    calc_rdm_euclidean,
    calc_rdm_mahalanobis,
    calc_rdm_movie,
    calc_rdm_poisson,
    calc_rdm_poisson_cv,
)
from similis.rsa.rdm.calc_unbalanced import calc_rdm_unbalanced
from similis.rsa.rdm.combine import from_partials, rescale
from similis.rsa.rdm.pairs import pairs_by_percentile
from similis.rsa.rdm.rdms import (
    RDMs,
    concat,
    get_categorical_rdm,
    inverse_permute_rdms,
    load_rdm,
    permute_rdms,
    rdms_from_dict,
)

# Two of rsatoolbox's modules have the name of a function. Importing a file of that name would hide
# the function, so they are entered as modules that have been imported already.
sys.modules[f"{__name__}.compare"] = _compare
sys.modules[f"{__name__}.transform"] = _transform

__all__ = [
    "RDMs",
    "Regression",
    "calc",
    "calc_rdm",
    "calc_rdm_correlation",
    "calc_rdm_crossnobis",
    "calc_rdm_euclidean",
    "calc_rdm_mahalanobis",
    "calc_rdm_movie",
    "calc_rdm_poisson",
    "calc_rdm_poisson_cv",
    "calc_rdm_unbalanced",
    "calc_unbalanced",
    "combine",
    "compare",
    "compare_bures_metric",
    "compare_bures_similarity",
    "compare_correlation",
    "compare_correlation_cov_weighted",
    "compare_cosine",
    "compare_cosine_cov_weighted",
    "compare_kendall_tau",
    "compare_kendall_tau_a",
    "compare_neg_riemannian_distance",
    "compare_rho_a",
    "compare_spearman",
    "concat",
    "from_partials",
    "geodesic_transform",
    "geotopological_transform",
    "get_categorical_rdm",
    "inverse_permute_rdms",
    "load_rdm",
    "minmax_transform",
    "pairs",
    "pairs_by_percentile",
    "partition_variance",
    "permute_rdms",
    "positive_transform",
    "rank_transform",
    "rdms",
    "rdms_from_dict",
    "regress",
    "rescale",
    "sqrt_transform",
    "transform",
]
