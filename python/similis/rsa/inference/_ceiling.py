"""How well any model could do."""

from typing import Any

from similis import _core
from similis.rsa.inference._subjects import subject_numbers
from similis.rsa.rdm._conditions import as_sigma, conditions_of
from similis.rsa.rdm._rdms import RDMs, altered, as_rdms


def pool_rdm(rdms: Any, method: str = "cosine", sigma_k: Any = None) -> RDMs:
    """The RDM that scores best on these; for "euclid", their mean. Missing entries stay missing."""
    data = as_rdms(rdms)
    sigma = as_sigma(sigma_k, conditions_of(data, "the RDMs"))
    pooled = _core.pool(data.dissimilarities, method, sigma)
    return altered(data, dissimilarities=pooled[None], rdm_descriptors={})


def boot_noise_ceiling(
    rdms: Any, method: str = "cosine", rdm_descriptor: Any = "index", *, sigma_k: Any = None
) -> tuple[float, float]:
    """The lower and upper noise ceiling. Despite its name, it draws nothing.

    The upper scores the pool of all RDMs on each group of `rdm_descriptor`, and the lower the pool
    of the other groups. Both are NaN for the Bures methods and euclidean, and the lower for one
    group. `rdm_descriptor` is as in `eval_fixed`.
    """
    data = as_rdms(rdms)
    groups = subject_numbers(data.rdm_descriptors, rdm_descriptor)
    sigma = as_sigma(sigma_k, conditions_of(data, "the RDMs"))
    found = _core.noise_ceiling(data.dissimilarities, method, groups, sigma)
    return found.lower, found.upper
