"""rsatoolbox's path to the estimator for unbalanced designs."""

from similis.rsa.rdm._calc import calc_rdm_unbalanced

__all__ = ["calc_rdm_unbalanced"]
