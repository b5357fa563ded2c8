"""rsatoolbox's path to the estimators of RDMs."""

from similis.rsa.rdm._calc import (
    calc_rdm,
    calc_rdm_correlation,
    calc_rdm_crossnobis,
    calc_rdm_euclidean,
    calc_rdm_mahalanobis,
    calc_rdm_poisson,
    calc_rdm_poisson_cv,
)
from similis.rsa.rdm._movie import calc_rdm_movie

__all__ = [
    "calc_rdm",
    "calc_rdm_correlation",
    "calc_rdm_crossnobis",
    "calc_rdm_euclidean",
    "calc_rdm_mahalanobis",
    "calc_rdm_movie",
    "calc_rdm_poisson",
    "calc_rdm_poisson_cv",
]
