"""Representational dissimilarity matrices: holding, estimating, transforming and comparing them."""

from similis.rsa.rdm._calc import (
    calc_rdm,
    calc_rdm_correlation,
    calc_rdm_crossnobis,
    calc_rdm_euclidean,
    calc_rdm_mahalanobis,
    calc_rdm_unbalanced,
)
from similis.rsa.rdm._combine import concat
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
from similis.rsa.rdm._load import load_rdm
from similis.rsa.rdm._rdms import RDMs, get_categorical_rdm, rdms_from_dict
from similis.rsa.rdm._regression import Regression, partition_variance, regress
from similis.rsa.rdm._transform import positive_transform, rank_transform, sqrt_transform, transform

__all__ = [
    "RDMs",
    "Regression",
    "calc_rdm",
    "calc_rdm_correlation",
    "calc_rdm_crossnobis",
    "calc_rdm_euclidean",
    "calc_rdm_mahalanobis",
    "calc_rdm_unbalanced",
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
    "get_categorical_rdm",
    "load_rdm",
    "partition_variance",
    "positive_transform",
    "rank_transform",
    "rdms_from_dict",
    "regress",
    "sqrt_transform",
    "transform",
]
