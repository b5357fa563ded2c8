"""How well any model could do."""

from typing import Any

from similis import _core
from similis.rsa._descriptors import numbers_of
from similis.rsa.rdm._compare import as_sigma
from similis.rsa.rdm._rdms import RDMs, altered, as_rdms


def pool_rdm(rdms: Any, method: str = "cosine", sigma_k: Any = None) -> RDMs:
    """The RDM that scores best on these; for "euclid", their mean. Missing entries stay missing."""
    data = as_rdms(rdms)
    pooled = _core.pool(data.dissimilarities, method, as_sigma(sigma_k))
    return altered(data, dissimilarities=pooled[None], rdm_descriptors={})


def boot_noise_ceiling(
    rdms: Any, method: str = "cosine", rdm_descriptor: str = "index", *, sigma_k: Any = None
) -> tuple[float, float]:
    """The lower and upper noise ceiling. Despite its name, it draws nothing.

    The upper scores the pool of all RDMs on each group of `rdm_descriptor`, and the lower the pool
    of the other groups. Both are NaN for the Bures methods.
    """
    data = as_rdms(rdms)
    groups = numbers_of(data.rdm_descriptors, rdm_descriptor)
    found = _core.noise_ceiling(data.dissimilarities, method, groups, as_sigma(sigma_k))
    return found.lower, found.upper
